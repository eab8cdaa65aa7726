"""What LaTeX's commands typeset. A command that is not here leaves its arguments as text."""

import re
import unicodedata

from proctor.manuscript.writer import RUN_IN


def _table(**groups: str) -> dict[str, str]:
    """Signatures in letters: s a star, o and p an optional argument, m a required one."""
    spelled = str.maketrans("somp", "*[{(")
    return {name: key.translate(spelled) for key, names in groups.items() for name in names.split()}


SILENT = _table(
    m="label bibliography bibliographystyle pagestyle thispagestyle linespread graphicspath index "
    "phantom hphantom vphantom hypersetup sisetup pgfplotsset tikzset usetikzlibrary geometry "
    "cline hhline noalign nocite email orcid date keywords setstretch floatstyle "
    "numberwithin addbibresource rowfont stepcounter",
    om="color cellcolor rowcolor columncolor arrayrulecolor author affiliation affil address "
    "institute documentclass usepackage captionsetup thanks textcolor colorbox rotatebox",
    sm="vspace hspace",
    mm="setlength addtolength setcounter addtocounter fontsize icmlauthor icmlaffiliation",
    smm="resizebox",
    mo="scalebox",
    moo="raisebox",
    omm="rule",
    mmm="definecolor specialrule addcontentsline",
    opm="cmidrule",
    o="addlinespace linebreak pagebreak makecell thead shortstack footnotemark item",
    ooom="parbox",
    oo="makebox",
    smoomm="newenvironment renewenvironment",
    mom="newcolumntype",
)
"""Commands whose arguments, as far as the signature goes, are not typeset as text."""

ENVIRONMENTS = _table(
    ooom="minipage subfigure subtable",
    oomom="wrapfigure wraptable",
    m="adjustbox multicols spacing thebibliography alignat",
    om="array",
)
TABULARS = _table(
    om="tabular longtable tblr longtblr NiceTabular supertabular", mom="tabularx tabulary"
)
TABULARS["tabular*"] = "{[{"
FLOATS = {"table", "figure", "wraptable", "wrapfigure", "sidewaystable", "subtable"}
LISTS = {"itemize", "enumerate", "description", "compactitem", "compactenum"}
DISPLAYS = {"equation", "align", "gather", "multline", "eqnarray", "displaymath", "alignat"}
DRAWINGS = {"tikzpicture", "axis", "picture"}
UNTRACED = {"algorithmic", "CCSXML", *DRAWINGS}

HEADINGS = {
    "title": 0,
    "chapter": 1,
    "section": 2,
    "subsection": 3,
    "subsubsection": 4,
    "paragraph": RUN_IN,
}
RULES = {"hline", "toprule", "midrule", "bottomrule", "endhead", "endfirsthead", "hdashline"}
DEFINERS = {"newcommand", "renewcommand", "providecommand", "DeclareRobustCommand"}
INCLUDES = {"input", "include", "subfile"}
CITE = re.compile(r"[a-zA-Z]*[cC]ite[a-zA-Z]*")
REF = re.compile(r"(eq|auto|page|name|sub|[cCv])?ref")

SYMBOLS = {
    **{name: name for name in "%&_#${}"},
    **dict.fromkeys((" ", "\n", ";", ":", "quad", "qquad", "newline", "hfill", "enspace"), " "),
    **dict.fromkeys((",", "thinspace"), "\u2060"),  # may join the groups of one number
    **dict.fromkeys(("pm", "textpm"), "±"),
    **dict.fromkeys(("times", "texttimes"), "×"),
    **dict.fromkeys(("sim", "approx", "simeq", "textasciitilde", "thicksim"), "≈"),
    **dict.fromkeys(("le", "leq", "leqslant", "lesssim"), "≤"),
    **dict.fromkeys(("ge", "geq", "geqslant", "gtrsim"), "≥"),
    **dict.fromkeys(("lt", "textless", "ll"), "<"),
    **dict.fromkeys(("gt", "textgreater", "gg"), ">"),
    **dict.fromkeys(("to", "rightarrow", "longrightarrow", "textrightarrow", "Rightarrow"), "→"),
    **dict.fromkeys(("ldots", "dots", "cdots"), "…"),
    "cdot": "·",
    "in": "∈",
    "uparrow": "↑",
    "downarrow": "↓",
    "percent": "%",
    "textminus": "−",
    "textendash": "–",
    "S": "§",
    "milli": "m",
    "second": "s",
    **{name: f" {name} " for name in ("log", "exp", "max", "min", "sum", "sqrt", "ln")},
}
for _name in [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "eta",
    "theta",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "pi",
    "rho",
    "sigma",
    "tau",
    "phi",
    "chi",
    "psi",
    "omega",
]:
    _letter = unicodedata.lookup(f"greek small letter {_name.replace('lambda', 'lamda')}")
    SYMBOLS |= {_name: _letter, f"var{_name}": _letter, _name.title(): _letter.upper()}

# siunitx: the arguments, and the text that follows each of them.
QUANTITIES = {
    **dict.fromkeys(("num", "tablenum", "ang", "si", "unit"), ("",)),
    **dict.fromkeys(("SI", "qty"), (" ", "")),
    "numrange": ("–", ""),
    **dict.fromkeys(("SIrange", "qtyrange"), ("–", " ", "")),
    **dict.fromkeys(("frac", "tfrac", "dfrac", "nicefrac"), ("/", "")),
}
