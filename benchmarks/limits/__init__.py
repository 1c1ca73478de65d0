"""What lingxi does at its limits, and what ten times the usual size costs."""
