"""The flat arrays that an agent is given, with a name for each part."""
