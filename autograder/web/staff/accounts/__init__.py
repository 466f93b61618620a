"""Staff accounts: signing in, one's own account, and the team."""
