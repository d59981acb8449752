"""From files to typed declarations. Nothing here runs SQL or an author's code."""
