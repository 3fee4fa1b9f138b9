"""Which views of motion are switched on."""

from dataclasses import dataclass

MOST_ONION_SKINS = 4  # on each side of the playhead


@dataclass
class Motion:
    trails: bool = False
    onion_skins: bool = False
    onion_count: int = 2  # on each side of the playhead
    root_path: bool = False
    in_place: bool = False
