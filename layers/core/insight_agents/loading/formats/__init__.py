"""The exports that are recognised without being named. The first that fits a header is used."""

from insight_agents.loading.formats import (
    amazon_ads,
    amazon_business,
    amazon_fba,
    amazon_ledger,
    amazon_orders,
    amazon_settlement,
    ebay,
    etsy,
    shopify,
    woocommerce,
)

FORMATS = (
    *amazon_orders.FORMATS,
    amazon_ledger.FORMAT,
    *amazon_settlement.FORMATS,
    *amazon_fba.FORMATS,
    *amazon_ads.FORMATS,
    *amazon_business.FORMATS,
    shopify.FORMAT,
    *etsy.FORMATS,
    ebay.FORMAT,
    woocommerce.FORMAT,
)
