"""The staff site, under /teach. Each module has the pages for one job, on a router from `access`."""
