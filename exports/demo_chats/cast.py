"""Who is in the chats, and what the shop sells."""

from typing import NamedTuple


class Agent(NamedTuple):
    name: str
    share: int  # of the chats
    house_style: float  # how often they use the team's usual wording
    manner: str


AGENTS = (
    Agent("Robin", 6, 0.7, "plain"),
    Agent("Imogen", 5, 0.5, "warm"),
    Agent("Tobias", 4, 0.5, "formal"),
    Agent("Keanu", 2, 0.3, "brisk"),
    Agent("Marisol", 4, 0.5, "plain"),
)

FIRST_NAMES = """
Aaliyah Abebe Adrian Aiko Alejandro Amara Anders Anika Arjun Astrid Beatriz Bilal Bronwyn Caleb
Camille Carmen Chidi Clara Connor Dagny Daniel Darius Deepa Dmitri Eamon Elena Elias Emeka Esther
Farah Felix Fiona Freya Gabriel Giulia Greta Hamza Hannah Haruto Helena Hugo Ibrahim Ingrid Isaac
Jamal Javier Jonas Julia Kavya Kenji Kwame Laila Leon Liam Lucia Magnus Maya Mateo Miriam Nadia
Naomi Nikhil Noor Olga Omar Oscar Paolo Priya Quentin Rafael Rosa Samir Selin Simone Soren Tamar
Thabo Theo Ursula Valentina Viktor Wanjiru Xavier Yara Yusuf Zainab Zoltan
""".split()  # noqa: SIM905

SURNAMES = """
Abbasi Achterberg Adeyemi Almeida Andersson Baptiste Bergmann Bianchi Castellano Chaudhry Cormack
Dalgaard Delacroix Dimitrov Dunleavy Eriksen Esposito Farrow Ferreira Fujimoto Galloway Gunawan
Haddad Halvorsen Hollis Ibarra Iwasaki Jankowski Kamara Kowalczyk Kuznetsov Lindqvist Lombardi
Mahlangu Marchetti Mbeki Moreau Nakamura Novak Nwosu Okafor Oyelaran Pellerin Petrakis Quiroga
Rahman Rasmussen Salazar Sandoval Takahashi Thackeray Underhill Valdez Vasquez Whitlock Yilmaz
""".split()  # noqa: SIM905

STREETS = "Alder Bramble Cobble Dunmore Heron Juniper Kestrel Linden Quarry Tanner".split()  # noqa: SIM905
STREET_KINDS = "Street", "Road", "Avenue", "Lane", "Drive"
COUNTRIES = "Canada", "Germany", "the UK", "Australia", "Japan", "Ireland", "Norway", "New Zealand"

CLOTHES = "rain jacket", "fleece", "down jacket", "base layer", "wool sweater", "parka", "vest"
GEAR = "tent", "backpack", "sleeping bag", "headlamp", "camp stove", "daypack", "sleeping pad"
COLORS = "green", "navy", "black", "orange", "grey", "red"
SIZES = "small", "medium", "large", "XL"
