"""Invented inline XBRL pages."""

NAMESPACES = 'xmlns:ix="http://www.xbrl.org/2013/inlineXBRL" xmlns:i="instance" xmlns:d="dimensions"'


def fact(concept, text, share_class="", **attributes):
    more = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f'<ix:nonFraction name="dei:{concept}" contextRef="of{share_class}"{more}>{text}</ix:nonFraction>'


def count(share_class, text, **attributes):
    return fact("EntityCommonStockSharesOutstanding", text, share_class, **attributes)


def page(*facts, cik=7, day="2020-10-30"):
    def context(letter):
        member = f'<d:explicitMember dimension="x:ClassAxis">x:CommonClass{letter}Member</d:explicitMember>'
        period = f"<i:period><i:instant>{day}</i:instant></i:period>"
        return f'<i:context id="of{letter}">{member * bool(letter)}{period}</i:context>'

    head = (*map(context, ("", "A", "B", "C", "N")), fact("EntityCentralIndexKey", cik), fact("DocumentType", "10-Q"))
    return f"<html {NAMESPACES}><body>{''.join((*head, *facts))}</body></html>".encode()
