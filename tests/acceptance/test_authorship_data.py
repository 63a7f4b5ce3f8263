import polars as pl

from termsieve import AuthorAttributor


def test_the_disputed_federalist_papers_go_to_madison(data):
    papers = pl.read_csv(data / "federalist.csv")
    known = papers.filter(~pl.col("author").is_in(["disputed", "joint"]))
    model = AuthorAttributor().fit(known["text"], known["author"])
    assert (model.predict(papers.filter(author="disputed")["text"]) == "Madison").sum() >= 11


def test_probabilities_on_real_mail_mean_what_they_say(data):
    mail = pl.read_csv(data / "enron.csv")
    known, new = mail.gather_every(2), mail.gather_every(2, offset=1)
    answers = AuthorAttributor().fit(known["text"], known["author"]).attribute(new["text"])
    right = (answers["predicted"] == new["author"]).fill_null(False)
    assert right.mean() > 0.55
    for band in (answers["score"] < 0.5, answers["score"] >= 0.5):
        assert abs(right.filter(band).mean() - answers["score"].filter(band).mean()) < 0.07
