"""Predictions and marginal effects."""

from heckcli.commands.declaration import Command
from heckcli.commands.effects.options import EFFECT_KINDS, MODIFIERS, PERSON_EFFECTS, STANDARD_ERROR, STATISTICS
from heckcli.commands.estimators import HECKMAN_OPTIONS, MODEL_SYNTAX
from heckcli.commands.estimators.options import LEVEL, SELECT, WEIGHTS
from heckcli.language.options import Option

_WAGES = "sysuse mroz; heckman lwage educ exper, select(inlf = educ age kidslt6) nolog"
_HOURS = "hours educ exper age kidslt6, select(educ exper age kidslt6 nwifeinc huseduc) twostep"
_PARTICIPATION = SELECT._replace(
    usage="SELect(varlist_s [, noconstant offset(varname)])",
    help="the participation equation; a row participates when depvar is positive",
)
_AVERAGING = (
    Option("PRedict(statistic)", "what to measure: a statistic of predict, such as ycond; may repeat", repeatable=True),
    Option("noESample", "average over all the data, not just the estimation sample"),
    Option("noWEIGHTs", "ignore the weights of the fit"),
    Option("noSE", "leave out the standard errors"),
    LEVEL,
)

COMMANDS = (
    Command(
        "itr",
        "effects.decompose:itr",
        "Incidentally truncated regression, with effects at the external and internal margins",
        MODEL_SYNTAX,
        tuple(_PARTICIPATION if option is SELECT else option for option in HECKMAN_OPTIONS),
        WEIGHTS,
        description="""
        Fits Heckman's model to an outcome that is 0 for nonparticipants and positive for participants, such as hours
        of work, and then prints what estat decompose does. A negative outcome is an error, and a row with a missing
        outcome leaves the sample. --json and --latex get both tables; the current estimates are those of the fit.
        """,
        examples=(f"sysuse mroz; itr {_HOURS}",),
        estimator=True,
        by="repeat",
    ),
    Command(
        "estat DECompose",
        "effects.decompose:estat_decompose",
        "Split each effect into its external and internal margins",
        "[varlist]",
        (LEVEL,),
        description="""
        After itr, heckman, probitre_linearre or xtheckman, gives each variable's effect on participation and its
        curvature; its direct and indirect effects on the mean among participants, and their sum; and its effect on
        the mean that counts nonparticipants as 0. All are taken at the observed participation rate.

        A variable moves in both equations and in all its interactions. One that is only in the selection equation
        has an indirect effect.
        """,
        examples=(f"{_WAGES}; estat decompose", f"sysuse mroz; quietly itr {_HOURS}; estat decompose educ kidslt6"),
    ),
    Command(
        "margins",
        "effects.margins:margins",
        "Average predictions and marginal effects, with standard errors",
        "[factors] [if] [in] [weight]",
        (
            *(Option(f"{kind}(varlist)", f"{words}; * is every covariate") for kind, words in EFFECT_KINDS.items()),
            Option(
                "at(settings)",
                "hold covariates at values: x=1, x=(0(5)20), x=generate(x+1), or (mean), (median), (p25), (min), "
                "(max), (zero), (base), (asbalanced) or (asobserved) before a varlist; may repeat",
                repeatable=True,
            ),
            Option("ATMEANs", "hold the other covariates at their means"),
            Option("ASBALanced", "give the levels of each factor variable equal shares"),
            Option("over(varlist)", "average within each group of these variables"),
            *_AVERAGING,
            Option("EXPression(exp)", "measure a function of predict() and _b[], such as exp(predict(xb))"),
            Option("CONTinuous", "differentiate by the indicators of factor levels instead of changing the level"),
            Option("post", "make the margins the current estimates, for test, lincom and tables"),
            Option("vce(delta)", "the delta method, which is the default"),
            Option("noESTIMcheck", "report margins that depend on an empty cell or a perfect predictor"),
            Option("noATLegend", "do not list the values of at()"),
        ),
        (*WEIGHTS, "aweight"),
        description="""
        Averages a prediction, or its change with a variable, over the estimation sample, unselected rows included,
        with the weights of the fit. A variable moves in both equations and in all its interactions; a factor level
        gets the discrete change from the base level. Factors before the comma give the prediction at each level.

        The default prediction describes the whole population, selected or not. Add predict(psel) for the
        probability of selection, predict(ycond) for the mean among the selected, or predict(yexpected) for the mean
        that counts the unselected as 0. All of them also work after the two-step estimator.

        Contrasts such as r.region are not supported. dydx(region) compares each level with the base; for other
        comparisons, add post and use lincom or test.
        """,
        examples=(
            f"{_WAGES}; margins, dydx(*) predict(ycond)",
            "sysuse mroz; probit inlf c.age##c.age i.city, nolog; margins city, at(age=(30(10)60))",
            f"{_WAGES}; margins, dydx(educ) predict(psel) over(city) post",
        ),
    ),
    Command(
        "mfx",
        "effects.mfx:mfx",
        "Marginal effects at the means",
        "[compute] [if] [in]",
        (
            *(Option(kind, words) for kind, words in EFFECT_KINDS.items()),
            Option("VARlist(varlist)", "the variables whose effects to show; the default is all"),
            Option("at(settings)", "mean (the default), median or zero, and then any values: at(median age=40)"),
            Option("DIScrete", "give every 0/1 variable the change from 0 to 1, as Stata's mfx does"),
            Option("noDiscrete", "give a 0/1 variable without i. a derivative (the default)"),
            *_AVERAGING,
            Option("noWght", "the same as noweights"),
        ),
        description="""
        The same as margins, dydx(*) atmeans. A 0/1 variable gets the discrete change from 0 to 1 when it is written
        with i., or with the option discrete.
        """,
        examples=(f"{_WAGES}; mfx, predict(ycond)", f"{_WAGES}; mfx, eyex predict(psel) at(median kidslt6=1)"),
    ),
    Command(
        "marginsplot",
        "effects.marginsplot:marginsplot",
        "Graph the last margins with their confidence intervals",
        options=(
            Option("Xdimension(name)", "what runs along the axis: a variable, _at, _predict or _deriv"),
            Option("recast(type)", "draw the margins as line, connected or scatter"),
            Option("recastci(type)", "draw the intervals as rarea (a band), rcap, rspike or rline"),
            Option("noci", "leave out the confidence intervals"),
            Option("TItle(text)", "the title"),
            Option("XTItle(text)", "the label of the horizontal axis"),
            Option("YTItle(text)", "the label of the vertical axis"),
            Option("note(text)", "a line under the graph"),
            Option("XLIne(numlist)", "vertical reference lines"),
            Option("YLIne(numlist)", "horizontal reference lines"),
            LEVEL._replace(help="confidence level in percent; the default is that of the margins"),
        ),
        description="""
        The first variable that varies in at() runs along the axis; without one, the first factor or group does, or
        else the variables of dydx(). Whatever else varies gets a line of its own. Nothing is displayed: write the
        graph to a file with graph export.
        """,
        examples=(f"{_WAGES}; margins, at(age=(30(5)60)) over(city) predict(psel); marginsplot; graph export p.pdf",),
    ),
    Command(
        "predict",
        "effects.predict:predict",
        "Store a prediction of the last model in a new variable",
        "[type] newvar [if] [in]",
        (*STATISTICS, *MODIFIERS, PERSON_EFFECTS, STANDARD_ERROR),
        description="""
        Predicts for every row that has the variables, in the estimation sample or not; add if e(sample) to keep to
        that sample. A row with a factor level that the fit never saw gets a missing value.

        The default is xb for linear outcomes, xtprobit and xtpoisson; pr after probit; pmargin for the other binary
        and ordered outcomes; and n for counts. Selection models with a linear, binary or count outcome all have
        ymean, psel, ycond and yexpected. In panel models these average over the individual effects.

        After heckoprobit, give one new variable for each category, a stub such as p*, or outcome(). scores
        takes a stub, or names for the outcome, selection and each ancillary parameter in turn.
        """,
        examples=(
            f"{_WAGES}; predict offer; predict earned, ycond se(earned_se)",
            "sysuse mroz; probit inlf educ age kidslt6, nolog; predict index if e(sample), xb",
        ),
        raw=True,
    ),
    Command(
        "GRaph export",
        "effects.graphs:graph_export",
        "Write the last graph to a PNG, PDF or SVG file",
        "filename",
        (
            Option("replace", "overwrite the file"),
            Option("as(format)", "png, pdf or svg; the default follows the file's extension"),
            Option("WIDth(#)", "the width of a PNG in pixels; the default is 1400"),
            Option("HEIght(#)", "the height of a PNG in pixels; the default follows the width"),
        ),
        description="Needs no display. The same graph always gives the same bytes.",
        examples=(f"{_WAGES}; margins, at(educ=(8(2)16)); marginsplot; graph export wages.png, replace",),
    ),
)
