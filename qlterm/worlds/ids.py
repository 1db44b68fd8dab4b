"""Gymnasium's ids, today's and those that tutorials still name."""

import gymnasium


def registered_id(name: str) -> str | None:
    """The id itself, or the newest version of one that is retired or has no version."""
    if name in gymnasium.registry:
        return name
    family, _, version = name.lower().partition("-v")
    specs = [spec for spec in gymnasium.registry.values() if spec.id.lower().partition("-v")[0] == family]
    newest = max(specs, key=lambda spec: spec.version or 0, default=None)
    if newest and (not version or (version.isdecimal() and int(version) <= (newest.version or 0))):
        return newest.id
    return None
