"""The words that lenders use for the state of a loan, and for their columns."""

import re

RUNNING = "still running"

# Every pattern here is matched after `names.fold`.
STATUS_WORDS = {
    "bad": "charged?off|default(ed)?|writ(ten|e)off|bad(loan|debt)?"
    "|逾期中|已垫付|坏账|已?违约",
    "repaid": "fullypaid|paid(off|infull)?|repaid|completed|已还清|已?结清",
    "good": "good(loan)?|no[nt]?default(ed)?",
    RUNNING: r"current|issued|(in)?graceperiod|(late|pastdue)(\d.*)?"
    "|finalpaymentinprogress|active|open|ongoing|running|performing|inprogress"
    "|(in)?repayment|delinquent|overdue|(in)?arrears|(正常)?还款中",
    "cancelled": "cancell?ed|已?流标",
    "sold": "已债转",
}
FLAGS = dict.fromkeys(["1", "yes", "y", "true", "t", "是"], True)
FLAGS |= dict.fromkeys(["0", "no", "n", "false", "f", "否"], False)

# The names of the columns that describe a loan and are no risk factors.
COLUMN_NAMES = {
    "status": "(loan)?(status|outcome)|(is)?(default(ed)?|bad)(flag|loan)?"
    "|(贷款|借款|还款|标的|标当前)?状态|是否违约",
    "date": "(date(of)?)?(loan)?(issued?|originat(ion|ed)|disburs(al|ed|ement)|funded"
    "|funding)(d|dt|date|on|at|month|quarter)?|loandate|(借款成功|放款)(日期|时间)",
    "vague_date": "(loan)?(start(ed)?|orig|book(ed|ing)|grant(ed)?|listingcreation"
    "|contract|approv(al|ed)|)(dt|date|on)|vintage(date|month)?|loanstart|opentime",
    "default_date": "(default(ed)?|charged?off)(d|dt|date|on|at)|违约日期",
    "closed_date": "(closed?|closing|payoff)(d|date|on|at)|结清日期",
    "last_payment": "lastpy?a?y?me?nt(d|dt|date|on)|上次还款日期",
    "record_date": "(record|snapshot|report|asof|extract)(date|dt)|reportasofeod",
    "term": "(loan)?(term|duration|tenor|maturity)(in)?(months?|years|days)?"
    "|loantenure|(借款|还款)?期限月?",
    "loan": "(loan|listing|contract)(id|key|number|no|nr)|借款编号",
    "group": "(borrower|member|user|cust(omer)?|client|party|applicant)"
    "(id|key|name|code|ref|number|no|nr)?|(借款人|用户)(id|编号|名)",
    "third_party": ".*(dealer|branch|broker|agent|merchant|product|batch|officer|group"
    "|investor|lender|store|employer|emptitle|region|city|county|zip|postcode).*",
    "weight": "(smp|samp(le|ling)?|survey|design|case|obs|row)?(weights?|wgt|wt)"
    "|(样本)?权重",
    "grade": "(sub|loan|credit|risk)?grade|prosperrating.*|(credit|risk)?rating"
    "|borrowerlevel|(信用|风险)等级|(信用|初始)评级",
    "category": "useofloan|education|maritalstatus|employmentstatus|occupationarea"
    "|homeownershiptype|verificationtype|languagecode|listingcategory.*",
    "return": "(?!expected|estimated).*(returns?|roi|irr|profit|loss|recover(y|ies))"
    "|(total|amount)?(pymnt|paid|repaid).*",
}


def status_meanings(keys: list[str]) -> list[str | None]:
    """What each of a column's folded status words means, if we know it."""
    words = dict(STATUS_WORDS)
    if "baddebt" in keys:  # Renrendai's words, which mean other things elsewhere
        words["repaid"] += "|closed"
        words["cancelled"] += "|failed"
    policy = "(doesnotmeet(the)?creditpolicystatus)?"
    return [
        next((m for m in words if re.fullmatch(f"{policy}({words[m]})", key)), None)
        for key in keys
    ]
