"""The demo's table of orders, and the past mail whose replies quote it."""

import csv
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from eed_assist.chat import Chat, Turn
from eed_assist.demo.tickets import PARTS

# The table's dates are counted in days from today, so that the demo never grows old.
DATED = "Placed", "Shipped on", "Expected", "Refunded on"
COLUMNS = "Order", "Email", "Customer", "Item", "Status", "Tracking number", "Refund", *DATED


def address_of(name: str) -> str:
    return f"{name.lower().replace(' ', '.')}@mail.example"


def write_orders(path: Path) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.DictWriter(file, COLUMNS, extrasaction="ignore")
        table.writeheader()
        for order in PARTS["orders"]:
            days = {name: _day(order[name]) for name in DATED if name in order}
            table.writerow(order | days | {"Email": address_of(order["Customer"])})
    return path


def order_tickets(source: str) -> Iterator[Chat]:
    for order in (order for order in PARTS["orders"] if "question" in order):
        name, day = order["Customer"], _day(order["asked"])
        first = name.split()[0]
        reply = order["answer"].format_map(order | _written_dates(order))
        closing = PARTS["closing"].format(agent="Imogen")
        asked = f"Hello,\n\n{order['question']}\n\n{first}"
        turns = (
            Turn("customer", asked, f"{day}T08:00:00Z", name, address=address_of(name)),
            Turn("agent", f"Hi {first},\n\n{reply}\n\n{closing}", f"{day}T10:00:00Z", "Imogen"),
        )
        yield Chat(f"order-{order['Order']}", turns, source)


def _day(from_today: int) -> date:
    return date.today() + timedelta(from_today)


def _written_dates(order: dict[str, Any]) -> dict[str, str]:
    days = {name: _day(order[name]) for name in DATED if name in order}
    return {name: f"{day:%B} {day.day}" for name, day in days.items()}
