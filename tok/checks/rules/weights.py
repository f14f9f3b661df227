"""What only a model's weights can show."""

from tok.checks.report import Evidence
from tok.checks.rule import Found, rule
from tok.checks.subject import NotRun, Subject, first_and_more
from tok.core.encoding import is_whole_text
from tok.core.text.wording import count, quoted
from tok.weights.undertrained import CAVEAT, needed_tokens, ranking


@rule("under-trained-token", "info", "Some tokens seem never to have been trained")
def under_trained_token(subject: Subject) -> Found | None:
    """The model has not learned what they mean. Given one, it ignores it or writes nonsense, and it never writes one
    itself. If that is the token that ends a turn, it never stops.
    """
    tokenizer = subject.tokenizer
    if tokenizer.origin.weights is None:
        raise NotRun(
            "It needs the model's weights: its folder, --weights, or Under-trained in Vocabulary's Browse tab."
        )
    found, uses = ranking(tokenizer, subject.progress), needed_tokens(tokenizer)
    near = set(found.flagged)
    uses = {token_id: use for token_id, use in uses.items() if token_id in near and found.is_unmoved(token_id)}
    flagged = sorted(found.flagged, key=lambda token_id: token_id not in uses)
    if not flagged:
        return None
    evidence = [Evidence(n, tokenizer.bytes_of(n), uses.get(n, f"distance {found.distances[n]:.4f}")) for n in flagged]
    first = evidence[0]
    message = (
        f"The rows of {count(len(evidence), 'token')} sit among those of the {found.reference_name}: "
        f"{first_and_more(evidence)}."
    )
    is_needed = flagged[0] in uses
    return Found(
        f"{message}{f' {quoted(first.bytes)} is {first.remark}.' if is_needed else ''} {CAVEAT}",
        "Start each such row as the mean of trained ones, and fine-tune with the embeddings and the output layer "
        "unfrozen. Or else keep these tokens out of prompts.",
        evidence,
        first.bytes.decode() if is_whole_text(first.bytes) else None,
        severity="warning" if is_needed else None,
    )
