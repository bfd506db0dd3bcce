"""Every refusal that Upheld means to make. Any other exception is a bug."""


class UpheldError(Exception):
    """Something a person can put right. The message says where, and what to do."""


class InputError(UpheldError):
    """A file, an argument or a setting cannot be used as it is."""


class ContractError(InputError):
    """The contract is missing or malformed."""


class IdentityError(UpheldError):
    """A signing key is missing or unreadable."""


class LedgerError(UpheldError):
    """The ledger cannot be read or written."""


class WorkspaceError(UpheldError):
    """There is no repository here, or git cannot answer."""


class TreeGoneError(WorkspaceError):
    """A tree, or a file's content in it, is not kept."""


class OutOfTimeError(UpheldError):
    """Some files or a message could not be read in the time that they were given."""


class CheckoutError(UpheldError):
    """No copy of the project can be made or used."""


class IndexerError(UpheldError):
    """An indexer could not be read, or could be read only in part."""


class RemoteError(UpheldError):
    """There is no such remote, or it is out of reach."""


class ReviewerError(UpheldError):
    """A reviewer gave no answer."""
