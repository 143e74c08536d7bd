"""The one exception that is shown to users as it stands."""


class UserError(Exception):
    """Something the user can put right. The message gives the cause and the remedy."""
