"""An imported name stands for the extracted entity of that name, where there is just one."""

from functools import cache

from hoptrace.domain.schema import Schema
from hoptrace.stores.ledger import Ledger
from hoptrace.tools.resolution.keys import name_key
from hoptrace.tools.resolution.rulings import Rulings


def place_triples(ledger: Ledger, rulings: Rulings, schema: Schema) -> None:
    """Gives each imported fact the ends that its names now have. Call it inside a write."""
    key_of = cache(lambda name: name_key(name, ""))
    triples = ledger.triples.that_may_meet(key_of, rulings.keys)
    names = {name for triple in triples.values() for name in (triple.subject, triple.object)}
    extracted = ledger.entities.by_key(map(key_of, names))
    entities = {name: rulings.entity_named(name, key_of(name), extracted) for name in names}
    ledger.triples.add_entities({id: name for id, name in entities.values() if name})
    for id, triple in triples.items():
        subject, object = entities[triple.subject][0], entities[triple.object][0]
        is_retracted = rulings.retracts(subject, triple.relation, object, None, schema, None)
        ledger.triples.place(id, triple, None if is_retracted else (subject, object))
    if triples or rulings.by_id:
        ledger.triples.drop_idle_entities()
