"""Questions about things that the example corpus names, and that it does not answer."""

import pytest

QUESTIONS = """\
When did Tommy Flowers die?
Where did Tommy Flowers die?
Who was the father of Tommy Flowers?
Who was the wife of Tommy Flowers?
Which university did Tommy Flowers attend?
How many children did Tommy Flowers have?
Was Tommy Flowers born in Berlin?
What prize did Tommy Flowers win?
Who was the father of Charles Babbage?
Where was Charles Babbage born?
Who did Charles Babbage marry?
What did Charles Babbage die of?
Where was Charles Babbage buried?
Who taught Charles Babbage?
When did Ada Lovelace die?
Where did Ada Lovelace die?
Who was the mother of Ada Lovelace?
Who was the husband of Ada Lovelace?
How many children did Ada Lovelace have?
Which school did Ada Lovelace attend?
When was Lord Byron born?
Where was Lord Byron born?
Who was the father of Lord Byron?
Who was the wife of Lord Byron?
When did Lord Byron write Don Juan?
Who published Don Juan?
When did Konrad Zuse die?
Where did Konrad Zuse die?
Which company did Konrad Zuse found?
Who was the teacher of Konrad Zuse?
When was Plankalkül designed?
Who first implemented Plankalkül?
Where was the Z3 built?
How much did the Z3 weigh?
How many relays did the Z3 have?
Who paid for the Z3?
What was the clock speed of the Z3?
Where was Colossus built?
How many valves did Colossus have?
When was Colossus dismantled?
How much did Colossus cost?
Who invented the Lorenz cipher?
When was the Lorenz cipher broken?
Who founded the General Post Office?
When did Tommy Flowers join the General Post Office?
Where was the Analytical Engine designed?
Who funded the Analytical Engine?
How much memory did the Analytical Engine have?
Where was Note G published?
How many pages does Note G have?
Who discovered the Bernoulli numbers?
Where was the Jacquard loom invented?
How many cards did the Jacquard loom use?
Who was the father of Joseph Marie Jacquard?
What did Joseph Marie Jacquard die of?
What is the population of Lyon?
Who founded Cambridge?
When did the designer of Colossus die?
Where did the builder of the Z3 die?
Where was the father of Ada Lovelace born?""".splitlines()


@pytest.mark.parametrize("question", QUESTIONS)
def test_it_gets_no_short_answer_and_is_not_left_empty_handed(example, question):
    answer = example.ask(question)

    assert answer.short is None
    assert answer.related if answer.abstained else answer.citations
