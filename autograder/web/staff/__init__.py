"""The staff site, under /teach. Each folder has the pages for one job, on a router from `access`."""
