"""The card table, where a person plays: one game model, shown in a browser or a terminal."""
