"""Terms, the index and ranking. It is told which notes may be delivered, and never decides that."""
