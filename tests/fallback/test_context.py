EVIDENCE = "We should blick it. They will blick the door. I want to blick it again.\n"


def test_other_contexts_of_a_word_change_its_tag(tag, write):
    text, options = "Rain, blick, snow.", ("--context", write("c.txt", EVIDENCE))
    assert not tag(text, "-e", "mle").words["blick"].startswith("VERB")
    assert tag("Stop, blick it", *options).words["blick"] == "VERB context"
    assert tag(text, *options, "-e", "mle").words["blick"] == "VERB context"


def test_words_that_stand_in_the_same_context_count(tag, write):
    options = "--context", write("c.txt", "It is very good for us.\n")
    assert tag("It is very blick for us.", *options).words["blick"] == "ADJ context"


def test_with_nothing_found_nothing_changes(tag, write):
    text = "A wug frobs the zorp."
    for content in (EVIDENCE, ""):
        found = tag(text, "--context", write("c.txt", content), columns="tag,prob,source")
        assert found.stdout == tag(text, columns="tag,prob,source").stdout


def test_a_sentence_gets_the_same_result_whatever_else_is_in_the_text(tag, write):
    sentences = ["Blick.", "blick", "The blick is here.", "You blick it again."]
    options = "--context", write("c.txt", "blick\n\n" + EVIDENCE), "--from", "lines"
    alone = [tag(sentence, *options, columns="tag,prob").stdout for sentence in sentences]
    assert tag("\n".join(sentences), *options, columns="tag,prob").stdout == "".join(alone)
