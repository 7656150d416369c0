"""Equations on one line: Office's own markup, and MathML."""

from typing import Any

from hoptrace.ingest.notation import fraction, grouped, lowered, raised

Element = Any  # lxml has no types

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"


def office_equation(element: Element) -> str:
    kind = str(element.tag).rpartition("}")[2]
    if kind == "t":
        return element.text or ""
    if kind.endswith("Pr") or kind in ("del", "moveFrom"):
        return ""
    parts = [(str(child.tag).removeprefix(M), office_equation(child)) for child in element]
    named = dict(parts)
    base, items = named.get("e", ""), [text for name, text in parts if name in ("e", "mr", "oMath")]
    scripts = lowered(named.get("sub", "")) + raised(named.get("sup", ""))

    def sign(name: str, usual: str) -> str:
        found = element.find(f"{M}{kind}Pr/{M}{name}")
        return usual if found is None else str(found.get(M + "val", ""))

    match kind:
        case "f":
            return fraction(named.get("num", ""), named.get("den", ""))
        case "sSup" | "sSub" | "sSubSup":
            return base + scripts
        case "sPre":
            return scripts + base
        case "rad":
            return f"{raised(named.get('deg', ''))}√({base})"
        case "d":
            return sign("begChr", "(") + sign("sepChr", "|").join(items) + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{scripts} {base}"
        case "func":
            return f"{named.get('fName', '')} {grouped(base)}"
        case "limLow" | "limUpp":
            return base + (lowered if kind == "limLow" else raised)(named.get("lim", ""))
        case "acc" | "bar":
            return grouped(base) + sign("chr", "\u0302" if kind == "acc" else "\u0305")
        case "m":
            return f"[{'; '.join(items)}]"
        case "mr" | "eqArr" | "oMathPara":
            return (", " if kind == "mr" else "; ").join(items)
    return "".join(text for _, text in parts)


def mathml(element: Element) -> str:
    if element.tag in ("annotation", "annotation-xml", "mphantom"):
        return ""
    parts = [mathml(child) for child in element]
    match element.tag, parts:
        case "mfrac", [numerator, denominator]:
            return fraction(numerator, denominator)
        case "msup" | "mover", [base, above]:
            return base + raised(above)
        case "msub" | "munder", [base, below]:
            return base + lowered(below)
        case "msubsup" | "munderover", [base, below, above]:
            return base + lowered(below) + raised(above)
        case "mroot", [base, degree]:
            return f"{raised(degree)}√({base})"
        case "msqrt", _:
            return f"√({''.join(parts)})"
        case "mfenced", _:
            return f"{element.get('open', '(')}{', '.join(parts)}{element.get('close', ')')}"
        case "mtable" | "mtr", _:
            return ("; " if element.tag == "mtable" else ", ").join(parts)
    return (element.text or "").strip() + "".join(parts)
