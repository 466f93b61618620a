"""All that students and staff can do with a release. The commands, the service and the API only call these."""
