"""The slowest files go first, so that no worker is left with one at the end."""

SLOWEST = ["test_installing.py", "test_load_commands.py", "test_reloading.py", "test_simulate.py"]


def pytest_collection_modifyitems(items):
    places = {name: place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: places.get(item.path.name, len(SLOWEST)))
