"""One game among people and agents: whose move it is, and what each of them is told."""
