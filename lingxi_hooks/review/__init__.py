"""What the user sees and decides: the inbox, questions and the portrait."""
