"""Every stored file that is no note: one type and one accessor for each kind."""
