import pytest

from pitdb.symbols import canonical_symbol, with_dashes

SPELLINGS = {
    "BRK.B": ["brk-b", "BRK/B", "BRK_B", " BRK B "],
    "BAC.PRL": ["BAC-PL", "bac-pl", "BAC-P-L", "BACpL", "BAC$L", "BAC^L", "BAC.PR.L", "BAC/PL"],
    "PSA.PRR": ["PSA-PR", "PSApR"],
    "ETI.PR": ["ETI-P", "ETIp", "ETI$"],
    "AAC.WS": ["AAC-WT", "AAC-WS", "AAC/WS", "AAC.W", "AAC+"],
    "AAC.WS.A": ["AAC-WTA", "AAC-WS-A", "AAC/WS/A", "AAC+A"],
    "AAC.U": ["AAC-UN", "AAC/U", "AAC="],
    "AAC.RT": ["AAC-RI", "AAC-R", "AACr", "AAC^"],
    "AAC.RT.WI": ["AACrw", "AAC-R-W"],
    "T.PRC": ["TpC"],
    "TPC": ["tpc"],
    "NA": ["na"],
    "TRUE": ["True"],
}


@pytest.mark.parametrize(("wanted", "given"), SPELLINGS.items())
def test_every_spelling_gives_the_same_symbol(wanted, given):
    assert {canonical_symbol(each) for each in (wanted, *given)} == {wanted}
    assert {canonical_symbol(with_dashes(wanted, preferred=each)) for each in ("-P", "-P-")} == {wanted}
