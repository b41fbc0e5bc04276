"""Tells a plain table's sales from its refunds, fees and payouts, by its column of types."""

import re
from collections import defaultdict
from dataclasses import dataclass

from insight_agents.generator import format as fmt
from insight_agents.loading.cells import Cells
from insight_agents.loading.files import printable
from insight_agents.loading.options import Unclear
from insight_agents.loading.plain.clues import words
from insight_agents.loading.tables import plain
from insight_agents.shops.sql import listed

_HEADER = re.compile(
    "^(?:transaction|trans|txn|order|line|document|doc|record|sale|entry|event|activity|movement|"
    "operation|invoice|voucher|transaktions|buchungs|beleg|transactie)?(?:type|kind|typ|art)$|"
    "^(?:type|tipo|typ|rodzaj|jenis|tipe)(?:de|di|d)?(?:trans|opera|mov|doc|dok).*|^tipo$|"
    "^(?:transaction|activity|reportingcategory|islem(?:tipi|turu))$|(?:取引|交易|トランザクション).*[類类型分]"
)
_MEANINGS = {
    "fee": r"\b(?:fees?|commissions?|frais|tarifas?|comision|commission[ei]|taxa|oplata|prowizja|"
    r"komisyon|biaya)\b|gebuhr|手数料|手续费|佣金",
    "refund": r"\b(?:refunds?|returns?|credit (?:note|memo)|gutschrift|retoure?|remboursement|"
    r"avoir|reembolso|devolucion|devolucao|estorno|rimborso|reso|terugbetaling|zwrot|iade|retur|"
    r"pengembalian)\b|erstattung|返金|返品|退款|退货",
    "other": r"\b(?:payouts?|withdrawals?|disbursements?|expenses?|chargebacks?|disputes?|"
    r"(?:shipping|postage) labels?|currency conversion|restock|purchase order|sales tax|"
    r"auszahlung|ausgabe|versandetikett|einkauf|depense|gastos?|egresos?|despesas?|saque|spesa|"
    r"uitbetaling|wyplata|gider|pengeluaran|penarikan)\b|出金|仕入|提现|支出",
    "unsold": r"\b(?:adjustments?|ajuste|quote|estimate|void|cancell?ed|cancellation|storno)\b",
    "sale": r"\b(?:orders?|sales?|sold|sell|invoice|income|revenue|bestellung|verkauf|rechnung|"
    r"einnahme|commande|vente|facture|pedido|venta|factura|ingreso|ordine|vendita|venda|receita|"
    r"bestelling|verkoop|zamowienie|sprzedaz|siparis|satis|pesanan|penjualan|pemasukan)\b|"
    r"注文|売上|販売|订单|销售|收入|^(?:product|item|service|goods)s?$",
    "aside": r"\b(?:transfers?|deposits?|hold|reserve|release|tax|vat|shipping|postage|marketing|"
    r"advertising|ads?|claim|bill|ubertrag|virement|transfert|transferencia|trasferimento)\b|振込",
    "paid": r"\b(?:payments?|purchases?|buy|charge|capture|zahlung|kauf|paiement|achat|pago|"
    r"compra|pagamento|acquisto|betaling|inkoop|zakup|alis|pembelian)\b",
}
"""The first that fits. `aside` and `paid` are also ways to pay, so alone they prove nothing."""
_MOST_KINDS = 40


@dataclass
class Lines:
    """SQL tests for the rows that are not sales."""

    is_refund: str | None = None
    is_fee: str | None = None
    is_other: str | None = None


def _meaning(kind: str) -> str:
    name = words(kind[:80])
    return next((meaning for meaning, p in _MEANINGS.items() if re.search(p, name)), "")


def _column(c: Cells) -> str | None:
    """One that is headed like a type, or whose values are nearly all types of line."""
    if "line_type" in c:
        return "line_type"
    found = []
    for role in c.at:
        if role.startswith("dimension") and c.header(role) not in c.reading.columns:
            kinds = set(c.values(role))
            seen = [_meaning(kind) for kind in kinds] if len(kinds) <= _MOST_KINDS else []
            is_mixed = bool({"fee", "refund", "other"} & set(seen))
            is_plain = is_mixed and "sale" in seen and seen.count("") <= len(seen) / 4
            if is_plain or (seen and _HEADER.search(plain(c.header(role)))):
                found.append((not is_mixed, not any(seen), c.at[role], role))
    return min(found)[-1] if found else None


def read(c: Cells, amount: str) -> Lines:
    role = _column(c)
    if role is None:
        return Lines()
    kind = c.word(role)
    dated = f"({c.dated.value}) IS NOT NULL" if c.dated else "true"
    found = c.context.db.execute(
        f"SELECT {kind}, bool_or({amount} > 0 AND {dated}) FROM {c.rows()} "
        "GROUP BY 1 ORDER BY 1 LIMIT 1000"
    )
    is_income = dict(found.fetchall())
    kinds = defaultdict(list)
    for name in is_income:
        kinds[_meaning(name)].append(name)

    def among(*meanings: str) -> str | None:
        names = [name for meaning in meanings for name in kinds[meaning]]
        return f"{kind} IN ({listed(names)})" if names else None

    # Beside sales, a bare Payment settles one and a bare Purchase is the shop's own.
    bare = [name for name in kinds["aside"] + kinds["paid"] if " " not in name]
    is_ledger = kinds["fee"] or kinds["other"] or (kinds["sale"] and bare + kinds["unsold"])
    if not (is_ledger or role == "line_type"):
        return Lines(among("refund"), None, among("unsold"))
    selling = "sale" if kinds["sale"] else "paid"
    doubtful = kinds[""] + [name for name in kinds["paid"] if kinds["sale"] and name not in bare]
    unknown = [printable(name[:40]) or "a blank" for name in doubtful if is_income[name]]
    if unknown and role != "line_type":
        header = c.header(role)
        raise Unclear(
            f"{c.table.name}: {header} shows that not every row is a sale, and "
            f"{fmt.some(unknown, 5, 'other')} may or may not be. Give {header} the role line_type "
            "to leave those rows out, or dimension to count every row.",
            "columns",
            c.table.headers,
        )
    is_sale = among(selling) or "false"
    if selling == "paid":
        is_sale += f" AND coalesce({amount} >= 0, true)"
    # Fee rows are not all of the fees where some are in columns that have no role.
    has_more = any(r.startswith("number") and _meaning(c.header(r)) == "fee" for r in c.at)
    is_fee = None if has_more else among("fee")
    counted = " OR ".join(filter(None, [f"({is_sale})", among("refund"), is_fee]))
    return Lines(among("refund"), is_fee, f"NOT ({counted})")
