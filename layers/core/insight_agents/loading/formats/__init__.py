"""The exports that are recognised without being named. The first that fits a header is used."""

from insight_agents.loading.formats import (
    amazon_ads,
    amazon_business,
    amazon_fba,
    amazon_ledger,
    amazon_orders,
    amazon_payments,
    amazon_settlement,
    ebay,
    ebay_ledger,
    etsy,
    shopify,
    woocommerce,
)

FORMATS = (
    *amazon_orders.FORMATS,
    amazon_ledger.FORMAT,
    amazon_payments.FORMAT,
    *amazon_settlement.FORMATS,
    *amazon_fba.FORMATS,
    *amazon_ads.FORMATS,
    *amazon_business.FORMATS,
    shopify.FORMAT,
    *etsy.FORMATS,
    ebay.FORMAT,
    ebay_ledger.FORMAT,
    woocommerce.FORMAT,
)
