"""Tables with agents in their seats: the core of evaluation, and of every single-agent API."""
