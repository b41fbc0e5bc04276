"""What the demo shop sells, and where."""

from typing import NamedTuple


class Product(NamedTuple):
    sku: str
    title: str
    category: str
    price: float
    cost: float
    sessions: float
    """On an ordinary day."""
    conversion: float
    peak: int = 0
    """The month in which a seasonal product sells best."""


PRODUCTS = [
    Product("KT-101", "Cast Iron Skillet 12 inch", "Kitchen", 54.00, 21.50, 190, 0.060),
    Product("KT-102", "Pour-Over Coffee Set", "Kitchen", 42.00, 15.20, 150, 0.055),
    Product("KT-103", "Stoneware Mug", "Kitchen", 16.50, 4.90, 120, 0.070),
    Product("KT-104", "Walnut Cutting Board", "Kitchen", 48.00, 19.00, 60, 0.040),
    Product("KT-105", "Linen Tea Towels", "Kitchen", 19.00, 6.10, 45, 0.060),
    Product("KT-106", "Burr Coffee Grinder", "Kitchen", 69.00, 33.00, 55, 0.030),
    Product("KT-107", "Paper Coffee Filters", "Kitchen", 7.50, 1.90, 30, 0.090),
    Product("HM-201", "Wool Throw Blanket", "Home", 89.00, 38.00, 70, 0.030, 12),
    Product("HM-202", "Cedar Soy Candle", "Home", 24.00, 7.00, 90, 0.060, 11),
    Product("HM-203", "Lavender Soy Candle", "Home", 24.00, 7.00, 60, 0.055),
    Product("HM-204", "Brass Desk Lamp", "Home", 79.00, 41.00, 55, 0.030),
    Product("HM-205", "Seagrass Storage Basket", "Home", 32.00, 28.50, 50, 0.045),
    Product("HM-206", "Marble Bookends", "Home", 44.00, 18.00, 10, 0.020),
    Product("GD-301", "Ceramic Planter", "Garden", 29.00, 10.40, 70, 0.045, 5),
    Product("GD-302", "Pruning Shears", "Garden", 26.00, 9.30, 45, 0.055, 4),
    Product("GD-303", "Copper Watering Can", "Garden", 46.00, 20.00, 35, 0.035, 6),
    Product("GD-304", "Herb Seed Kit", "Garden", 18.00, 4.80, 50, 0.060, 4),
    Product("OD-401", "Insulated Water Bottle", "Outdoor", 28.00, 8.80, 110, 0.055, 7),
    Product("OD-402", "Canvas Daypack", "Outdoor", 74.00, 30.00, 55, 0.028, 8),
    Product("OD-403", "Picnic Blanket", "Outdoor", 39.00, 14.50, 40, 0.040, 6),
    Product("OD-404", "Camping Lantern", "Outdoor", 34.00, 13.20, 35, 0.040, 7),
    Product("PT-501", "Rope Dog Leash", "Pets", 22.00, 6.50, 45, 0.055),
    Product("PT-502", "Felt Cat Cave", "Pets", 58.00, 24.00, 30, 0.030, 1),
    Product("PT-503", "Slow Feeder Bowl", "Pets", 17.00, 5.20, 35, 0.060),
]

RUNS_OUT = "KT-101"
"""Out of stock from the 6th to the 26th of last month."""
PRICE_RISES = "KT-102"
"""By a quarter, at the start of the month three months back, and buyers notice."""
GETS_RETURNED = "HM-204"
"""A faulty batch has been coming back for two months."""
STOPS_SELLING = "HM-206"
RUNS_LOW = "KT-103"
COMPANIONS = {"KT-102": "KT-107", "GD-301": "GD-304"}

CAMPAIGNS = {
    "KT-101": ("Kitchen Favorites", 0.55),
    "KT-102": ("Kitchen Favorites", 0.50),
    "HM-202": ("Cozy Home", 0.35),
    "HM-201": ("Cozy Home", 0.60),
    "OD-401": ("Outdoor Gear", 0.40),
    "OD-402": ("Daypack Launch", 2.40),
}
"""Each advertised product's campaign and cost per click."""

COUNTRIES = {
    "United States": 0.62,
    "Canada": 0.13,
    "United Kingdom": 0.10,
    "Germany": 0.07,
    "Australia": 0.05,
    "France": 0.03,
}
CHANNELS = {"Website": 0.56, "Amazon": 0.33, "Etsy": 0.11}
FEE_RATES = {"Website": 0.03, "Amazon": 0.15, "Etsy": 0.095}
BY_WEEKDAY = (1.08, 1.03, 1.00, 0.97, 0.90, 0.92, 1.10)
BY_HOUR = (2, 1, 1, 1, 1, 1, 2, 3, 4, 5, 6, 6, 7, 7, 6, 6, 6, 6, 7, 8, 9, 8, 6, 3)
