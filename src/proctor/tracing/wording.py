"""The English in which papers state results and settings."""

import re


def _any(words: str) -> str:
    """One of these words; `_` is a space, and `*` any ending."""
    forms = (word.replace("_", r"[\s-]").replace("*", r"\w*") for word in words.split())
    return rf"\b(?:{'|'.join(forms)})(?!\w)"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


_DOWN = (
    "reduc* decreas* lower* drop dropped drops dropping cut cuts cutting less fewer smaller "
    "saving* saves? declin* fell falls? shrink* shorter"
)
_UP = (
    "increas* higher greater larger more ris(?:e|es|ing) rose grew grow* rais* overhead longer "
    "inflat*"
)
_BETTER = "improv* better outperform* gain* boost* enhanc* surpass* beats? advantage promotion"
_WORSE = "wors* degrad* deteriorat* underperform*"
_EITHER = (
    "faster slower speed_?ups? slowdown differen(?:ce|ces) gap margin change[sd]? delta "
    "acceler* compression"
)
DIRECTIONS = {
    "down": _pattern(_any(_DOWN)),
    "up": _pattern(_any(_UP)),
    "better": _pattern(_any(_BETTER)),
    "worse": _pattern(_any(_WORSE)),
}
_CHANGE = _any(f"{_DOWN} {_UP} {_BETTER} {_WORSE} {_EITHER}")
CHANGE = _pattern(rf"{_CHANGE}|[Δδ]")
_ROUGHLY = (
    r"(?:(?:an?|the|about|around|approximately|roughly|nearly|almost|over|only|just|up to|as "
    r"much as|at least|more than|less than|average|factor|margin|of|[≈~∼<>])\s*)*"
)
_MORE_OR_LESS = _any(
    "reductions? decreases? increases? improvements? gains? drops? savings? speed_?ups? "
    "overhead degradation boost lower higher faster slower better worse less more fewer smaller "
    "larger greater "
    "longer shorter sooner earlier below above extra additional of_(?:the_)?baseline"
)
_CHANGE_NOUN = _any(
    "reductions? decreases? increases? improvements? gains? drops? savings? speed_?ups? "
    "differences? gaps? overhead degradation boost"
)
CHANGE_BEFORE = _pattern(
    r"(?:\bby\s+|"
    rf"{_CHANGE_NOUN}(?:(?: \w+){{0,4}} (?:of|is|are|was|were))?[\s:=(]*){_ROUGHLY}$"
)
TIMES = _pattern(r"\s?(?:×(?!\s?\d)|x\b|-?fold\b|times\b)")
POINTS = _pattern(r"\s?(?:pp\b|p\.p\.|(?:percentage|absolute)[\s-]points?|points?\b|pts\b)")
CHANGE_AFTER = _pattern(
    r"\s?(?:(?!and|or|with|while|but|to|for|on|in|is|was|which)"
    rf"[\w-]+\s){{0,2}}{_MORE_OR_LESS}"
)

RESULT_VERB = _pattern(
    _any(
        "achiev* obtain* attain* reach* yield* scor(?:es|ed|ing) outperform* improv* reduc* "
        "increas* decreas* drop(?:s|ped) converg* observ* measured found finds? shows? showed "
        "took takes requir* results? averag* exhibit* demonstrat* maintain* gets? gave gives?"
    )
)
METRIC = _pattern(
    _any(
        "accura* loss(?:es)? errors? precision recall f_?1 auc auroc bleu rouge perplexity mse "
        "rmse "
        "mae divergence scores? latency throughput rewards? correlat* coefficient success "
        "performance runtime times? speeds? memory fid psnr ssim iou coverage variance mean median "
        "average effect_size odds_ratio hazard_ratio ci"
    )
)
OUTCOME = _pattern(_any("accuracy loss error score recall f1 auc r?mse mae") + " (?:of|is|was) $")
INFERRED = re.compile(
    r"\s?[,;(\[]\s?(?:SEM?\b|s\.e\.|(?:\d\d\s?%\s)?(?:CI|CrI|HDI)\b|t\s?\(\d|[pP]\s?(?:<|=\s?\.))"
)
"""What follows an estimate, whatever its symbol: `b = 0.05, SE = 0.01`."""
_SETTINGS = (
    "learning_rates? lr batch(?:_sizes?)? drop_?out(?:_rates?)? decay(?:_rates?)? momentum "
    "temperatures? thresholds? seeds? dimension(?:s|ality)? hidden_(?:size|units) layers heads "
    "warm_?up epsilon alpha beta gamma lambda tolerance patience clip* probabilit(?:y|ies) "
    "weight(?:s|ing)? (?:step|window|kernel|sample|patch|vocabulary|buffer|chunk|model)_sizes? "
    "(?:context|sequence|maximum)_length stride rank budgets? regulari[sz]ation penalty "
    "noise(?:_levels?)? (?:significance|confidence)(?:_level)? splits? hyper_?parameters? "
    "smoothing discount resolution cut_?off top_[kp] versions? modulus width depth"
)
SETTING_BEFORE = _pattern(
    rf"(?:{_any(_SETTINGS)}(?:\s+(?:rate|factor|coefficient|value|parameter|size|level|ratio|strength)s?)?(?:\s(?:\([^()]{{1,8}}\)|[^\W\d]{{1,2}}\b\S{{0,8}}))?"
    rf"(?:\s+(?:of|is|was|are|were|at|to|from))*|{_any('set fixed initiali[sz]ed capped limited')}"
    rf"(?:\s\S+){{0,6}}\s(?:to|at)"
    rf"|{_any('every each per top first last use[sd]? using')}(?:\san?)?)[\s:=(\[{{∈]*{_ROUGHLY}$"
)
SETTING_AFTER = _pattern(
    r"[\s)]?(?:"
    + _any(
        "probabilit(?:y|ies) confidence ci credible percentile quantile significance dropout "
        "noise weight(?:s|ing)? thresholds? split(?:s)? level chance sparsity overlap labell?ed "
        "training_data"
    )
    + (
        r"|of\s(?:the\s|all\s)?(?:\w+\s)?(?:data|dataset|set|labels|training|sample|cohort)\b|(?:for|as)"
        r"\s(?:the\s)?(?:train|test|valid)\w*(?:\s*[,.)]|\sand)|(?:train|test|validation)"
        r"\w*\s*(?:[,/)]|and|set|split)"
    )
    + r"|\s?(?:GB|GiB|TB|GHz|MHz|kHz|Hz)\s(?:of\s)?(?:RAM|GPU|CPU|VRAM|Intel|AMD|NVIDIA))"
)
COUNTED = _pattern(
    r"\s?(?:[\w-]+\s){0,2}"
    + _any(
        "seeds? runs? trials? folds? layers? heads? units? neurons? blocks? samples? examples? "
        "instances? points? images? documents? sentences? questions? participants? subjects? "
        "patients? classes tasks? datasets? models? methods? features? dimensions? parameters? "
        "gpus? cpus? cores? nodes? pairs? rows? items? queries chunks? agents? clients? bins? "
        "problems? prompts? cases? configurations? repetitions? replicat* channels? bits? people "
        "students? respondents? observations? categories clusters? domains? users? papers?"
    )
)
SETTING_LABEL = _pattern(
    _any(
        f"{_SETTINGS} params? parameters? epochs? size year optimi[sz]er classes samples "
        "features id"
    )
    + "|^#|^[nN]$|^No\\."
)
SETTINGS_TABLE = _pattern(
    _any(
        "hyper_?parameters? configurations? settings set_?up statistics_of (?:dataset|data|"
        "corpus)_statistics architectures? notation specifications?"
    )
)
RESULTS_TABLE = _pattern(
    _any(
        "results? performance compar* ablation sensitivity effect impact accuracy errors? "
        "loss(?:es)? scores?"
    )
)

POINTER = _pattern(
    r"(?:"
    + _any(
        r"sections? secs?\. tables? tab\. figures? figs?\. equations? eqs?\. eqn\. appendix "
        r"chapters? "
        r"algorithms? theorems? lemmas? definitions? propositions? corollary lines? pages? pp?\. "
        r"steps? stages? phases? runs? experiments? study studies levels? types? tasks? items? "
        r"hypothes[ie]s questions? rq groups? layers? epochs? rounds? class v vol\. no\. parts? "
        r"models?"
    )
    + r"|§|#)\s?\(?(?:[\d.]+[a-z]?\)?(?:,\s|\s(?:and|or|to|&)\s|[–-]{1,2}|,\sand\s)\(?)*$"
)
SOFTWARE = re.compile(
    r"(?:\b[A-Z]\w*[A-Z]\w*|Python|Linux|Windows|Ubuntu|Llama|Claude|Gemini|Qwen|Mistral|Gemma|Phi|Sonnet|Opus|Java|Stata|\bR|[Vv]ersion|scikit-learn|[Nn]um[Pp]y|pandas|Transformers|Apache)\s$"
)
MONTH = _pattern(
    _any(
        "jan(?:uary)? feb(?:ruary)? march april may june july aug(?:ust)? sep(?:tember)? "
        "oct(?:ober)? nov(?:ember)? dec(?:ember)?"
    )
)
CITED = re.compile(
    r"\ue000|\[\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\]|et al\b|[A-Z][a-z]+,? \(?(?:19|20)\d\d[a-z]?[);\]]"
)
CREDITED = _pattern(
    _any(
        "report(?:s|ed)? according_to taken_from quoted copied published prior previous(?:ly)? "
        "literature original showed found estimated"
    )
)
OURSELVES = _pattern(_any("we ours? proposed this_(?:work|paper|study) table figure") + "|\ue001")
HOPED = _pattern(
    _any(
        "expect(?:s|ed)?_to we_expect aims? targets? goal will would should could might "
        "hypothesi[sz]* anticipat* future if suppose at_chance random_guess* theoretical* "
        "considered defined? typically usually power"
    )
)

SETUP_SECTION = _pattern(
    _any(
        "methods? methodology set_?up settings? implementation details background related "
        "preliminar* approach architectures? datasets? data materials protocol "
        "hyper_?parameters? design procedure algorithms? framework formulation notation "
        "literature prior motivation metrics baselines"
    )
)
ONLY_SETUP = _pattern(
    _any(
        "set_?up testbed hardware implementation_details training_details hyper_?parameters? "
        "environment"
    )
)
RESULT_SECTION = _pattern(
    _any(
        "abstract results? findings analys[ie]s discussion conclusions? ablations? evaluation "
        "summary performance comparisons? limitations"
    )
)
BACK_MATTER = _pattern(
    r"^[\W\d]*(?:references|bibliography|works cited|acknowledge?ments?|funding)\W*$"
)

SENTENCE_END = re.compile(
    r"(?<!\bvs)(?<!\bal)(?<!\be\.g)(?<!\bi\.e)(?<!\bcf)(?<!\bFig)(?<!\bEq)(?<!\bSec)(?<!approx)(?<!\bTab)[.!?]\s+(?=[^a-z\s])"
)
CLAUSE_END = _pattern(
    r"[;,]\s|\s(?:while|whereas|but|and)\s|(?=\b(?:vs|versus|compared|against|than)\b)"
)
_COMPARING = _any(
    "than over vs versus against unlike outperform* surpass* beat* exceed* (?:compared|relative|"
    "comparison|contrast|comparable|similar|close)_(?:to|with) instead_of"
)
COMPARED = _pattern(rf"{_COMPARING}\.?(?:\s+[\w'’-]+){{0,3}}\W*$")
ASIDE = _pattern(
    rf"{_any('to into onto from by with without like as or')}(?:\s+(?:the|an?|our|its))?\s*$"
)
REFERENCE_VALUE = _pattern(
    rf"{_any('from than vs versus against over (?:compared|relative)_(?:to|with)')}"
    rf"\.?(?:\s+[\w'’-]+){{0,4}}[\s(≈~∼=]*$"
)
QUOTED = _pattern(_any("reported published literature original_paper paper quoted"))
VERSUS = _pattern(rf"{_any('vs versus against compared_(?:to|with)')}\.?\s*{_ROUGHLY}$")
AVERAGED = frozenset(["mean", "overall", "across", "aggregate", "pooled"])
PICKED = _pattern(
    _any(
        "best worst max* min* peak* lowest highest final last initial first seeds? runs? folds? "
        "trials? epochs? steps? iterations? rounds? rang* between up_to as_(?:low|high) single "
        "individual start* from"
    )
)
