"""What an agent is told at each moment, the record of its conversation, and the checks."""
