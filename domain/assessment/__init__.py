"""The one verdict on a change.

    gather(ports) ─▶ Facts ─▶ assess(facts) ─▶ Assessment ─▶ receipt, signed stop, verify, report

`facts` is all that the engine gathered. Each rule in `on_checks`, `on_claims` and `on_change` turns
some of them into findings, and keeps its sentences beside it. `assess` applies every rule, and the
verdict is the worst finding's. A view filters and draws, and never adds verdicts up.

`blame` says whose doing a failing check is, `summary` words the first line, and `answer` says
whether the change is ready.
"""
