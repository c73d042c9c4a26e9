"""Migration, on the server: lending entities to clients, checking what they write, and taking
them back. The server always holds enough state to carry on alone.
"""
