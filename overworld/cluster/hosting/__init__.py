"""What a host does alone under `serve`, done across shards: links, rooms, accounts and bans."""
