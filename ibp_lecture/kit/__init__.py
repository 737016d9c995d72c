"""The `ibp-lecture` command: open, copy, figures, present and site."""
