"""The gate: may an agent stop, and what is the person told? It is a fold over a journal.

    a host's event ──▶ an entry in the session's journal ──▶ at a stop: the session ──▶ an answer

1. A host turns what its agent does into `events`, which know no host.
2. Each event that may change files adds an entry to the `journal`, with the id of the tree at that
   moment. Nothing is judged yet, so that this stays quick. Only the `guard` answers at once.
3. At a stop, `attribution` folds the entries into a `session`: which edits are the agent's, as
   against a person's, another session's or a pull's, and what each file held before.
4. Those edits are the `turn`'s change, which `domain/assessment` judges as it would any other.
   `baseline` finds how a failing check stood before the session's edits.
5. `decision` says who hears of the findings, in a `refusal` or on a `receipt`.

Two rules bind the last step. A failing check always reaches the person, whatever the message says.
The message decides only whether the agent is sent back.
"""
