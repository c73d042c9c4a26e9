"""A language model for the talk kit. It is here since `gameplay` opens no socket."""
