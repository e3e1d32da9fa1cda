"""A module beside the notebook. Slipway sees the import and sends it along."""

from pandas import DataFrame


def add_features(houses: DataFrame) -> DataFrame:
    return houses.assign(
        area_per_room=houses["area_m2"] / houses["rooms"],
        is_central=houses["km_to_centre"] < 3,
    )
