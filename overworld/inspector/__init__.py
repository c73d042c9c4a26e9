"""The inspector: a page on the admin port, in web/, and what it asks of a running world."""
