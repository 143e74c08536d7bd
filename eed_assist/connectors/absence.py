"""How much a sync may delete unasked, of what a helpdesk no longer has but did not announce.

A missing folder, an empty listing, a run of 404s and a purge by age all look like deletions.
"""

# This many absent items are always taken for deletions. The three limits are chosen, not measured.
_ALWAYS_FEW = 3
_FEW_SHARE = 0.02  # So is this share of the stored items.
# More than this many are always kept, since a team deletes fewer by hand between two syncs.
_NEVER_FEW = 50


def are_few(absent: int, stored: int) -> bool:
    return absent <= max(_ALWAYS_FEW, min(_FEW_SHARE * stored, _NEVER_FEW))


def kept_line(what: str, count: int) -> str:
    """The summary's line on what was kept although it is absent, or "" if nothing was."""
    remedy = "`eed-assist sync --remove-absent` deletes what is absent"
    return f"{what} absent from the helpdesk, but kept here: {count:,}; {remedy}" * bool(count)
