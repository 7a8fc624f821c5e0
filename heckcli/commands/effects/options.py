"""The statistics that predict and margins can be asked for. Each model has some of them."""

from heckcli.language.options import Option

SCORES = Option(
    "SCores", "regress, probit and poisson: the generalized residual; selection models: a score for each equation"
)
STATISTICS = (
    Option("xb", "the linear prediction of the outcome"),
    Option("stdp", "the standard error of xb or, beside another statistic, of that one"),
    Option("stdf", "linear outcomes: the standard error of the forecast"),
    Option("Residuals", "linear outcomes and poisson: the outcome less its population mean"),
    Option("YMean", "the population mean of the outcome, selected or not"),
    Option("YCond", "the mean of the outcome among the selected"),
    Option("YExpected", "the mean of the outcome, counting the unselected as 0"),
    Option("PSel", "the probability of selection"),
    Option("XBSel", "the linear prediction of selection"),
    Option("STDPSel", "the standard error of xbsel"),
    Option("Mills", "the inverse Mills ratio"),
    Option("NShazard", "the same as mills"),
    Option("Pr[(a,b)]", "the probability that a binary outcome is 1, or that another lies between a and b; . is open"),
    Option("E(a,b)", "linear outcomes: the mean truncated to (a,b)"),
    Option("YStar(a,b)", "linear outcomes: the mean censored at a and b"),
    Option("PMargin", "binary and ordered outcomes: the probability in the population"),
    Option("PCond", "binary outcomes: the probability among the selected"),
    Option("p11", "binary outcomes: the probability of 1 and selection"),
    Option("p10", "binary outcomes: the probability of 1 and nonselection"),
    Option("p01", "binary outcomes: the probability of 0 and selection"),
    Option("p00", "binary outcomes: the probability of 0 and nonselection"),
    Option("p1", "ordered outcomes: the probability of a category and selection"),
    Option("p0", "ordered outcomes: the probability of a category and nonselection"),
    Option("pcond1", "ordered outcomes: the probability of a category among the selected"),
    Option("pcond0", "ordered outcomes: the probability of a category among the unselected"),
    Option("n", "counts: the population mean"),
    Option("ir", "counts: the incidence rate, which is n without the offset or exposure"),
    Option("NCond", "counts: the mean among the selected"),
    Option("pu0", "xtprobit: the probability when the individual effect is 0"),
    Option("nu0", "xtpoisson: n when the individual effect is 0"),
    Option("iru0", "xtpoisson: ir when the individual effect is 0"),
    Option("pr0(a,b)", "xtpoisson: pr() when the individual effect is 0"),
    SCORES,
    Option("Deviance", "probit: the deviance residual"),
    Option("Leverage", "regress: the diagonal of the hat matrix"),
    Option("Hat", "the same as leverage"),
    Option("stdr", "regress: the standard error of the residual"),
    Option("RSTAndard", "regress: the standardized residual"),
    Option("RSTUdent", "regress: the studentized residual"),
    Option("Cooksd", "regress: Cook's distance"),
)
MODIFIERS = (
    Option("Outcome(category)", "ordered outcomes: the category, as its value or as #1, #2 and so on"),
    Option("noOFFset", "leave out the offset or exposure"),
)
STANDARD_ERROR = Option("se(newvar)", "also store the standard error of the prediction")
PERSON_EFFECTS = Option("REFfects", "panel models: each person's posterior effect in the outcome, then in selection")
EFFECT_KINDS = {
    "dydx": "marginal effects",
    "eyex": "elasticities: d(ln y)/d(ln x)",
    "dyex": "semielasticities: dy/d(ln x)",
    "eydx": "semielasticities: d(ln y)/dx",
}
