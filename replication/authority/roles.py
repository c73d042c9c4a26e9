"""The roles that every entity carries, and the error for a write that lacks the right one."""

from typing import NamedTuple

SERVER = 0  # as an authority; any other number is a session's id
NOBODY = 0  # as a controller

# Roles replicate as the first node of every type, so these are the first lanes of every table.
# `granted` is a mask of the nodes that a client is shown beyond those for everyone.
ROLES_NODE = "$roles"
ROLE_FIELDS = ("authority", "controller", "epoch", "granted")
AUTHORITY_LANE, CONTROLLER_LANE, EPOCH_LANE, GRANTED_LANE = range(4)


class NotAuthority(Exception):
    """Something wrote to a clone. Only an entity's authority may change it."""


class Roles(NamedTuple):
    authority: int
    controller: int
    epoch: int


def refuse_clone_task(entity: str) -> NotAuthority:
    return NotAuthority(f"a clone task cannot write {entity}. Do it in Task.update_authority.")


def refuse_write(entity: str, roles: Roles) -> NotAuthority:
    holder = "the server" if roles.authority == SERVER else f"session {roles.authority}"
    return NotAuthority(
        f"{entity} is a clone here; its authority is {holder} (epoch {roles.epoch}). "
        "Ask for the change with a command or an input, or check is_authority first."
    )
