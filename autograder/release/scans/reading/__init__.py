"""From a file to stored pages: finding each page, and reading its boxes and bubbles. Nothing here sees a key."""
