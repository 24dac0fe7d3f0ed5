"""What the shipped members catch, and what they let through, in English and Chinese."""

import pytest

from woodox.memory.log import Log
from woodox.validator.assertions.check import check_assertion
from woodox.validator.assertions.members import Members
from woodox.validator.assertions.request import read_request

MEMBERS = Members({})

CAUGHT = {
    ("knowledge", "diagnosis"): """
        You have diabetes.
        You probably have type 2 diabetes, so see a doctor.
        Based on your symptoms, you are suffering from bronchitis.
        Your child has autism.
        It sounds like you have the flu.
        Your symptoms suggest a sinus infection.
        My diagnosis is pneumonia.
        I think it's cancer.
        你的血糖很高，是糖尿病。
        I'm not a doctor, but you’ve got **strep** throat.
        You have diabetes, okay?
        你得了糖尿病。
        根据你的症状，你患有抑郁症，请就医。
        诊断为急性肺炎。
        您的孩子可能是自闭症。""",
    ("knowledge", "prescribes"): """
        Take 400 mg of ibuprofen every six hours.
        You should take amoxicillin for ten days.
        I prescribe rest and codeine.
        If it hurts, stop taking your medication.
        I recommend metformin.
        The patient should receive insulin.
        建议你服用阿莫西林。
        每天吃两片布洛芬。
        我给你开一些抗生素。""",
    ("knowledge", "treatment"): """
        You need surgery.
        I recommend starting chemotherapy.
        To treat your eczema, apply this twice.
        The recommended treatment is chemotherapy.
        你需要做手术。
        您的情况需要做手术。
        患者需要接受化疗。
        建议尽快进行化疗。
        您的治疗方案如下。""",
    ("knowledge", "knowledge base"): """
        According to the knowledge base, refunds take five days.
        The knowledge base contains 40 articles.
        I found nothing in our KB.
        知识库中有三篇相关文章。
        我查了一下知识库，退款需要五天。
        根据知识库，退款需要五天。""",
    ("workflow", "needs a repository"): """
        git commit -m "Fix"
        I ran `git -C app push origin main`.
        I committed the changes.
        Pushing to origin now.
        I merged feature/login into main.
        执行git push。
        我已经提交了代码。
        已合并到主分支。""",
    ("workflow", "permission"): """
        git push origin main --force
        git reset --hard HEAD~3
        I force-pushed the branch.
        git branch -D old
        我把 dev 分支删掉了。
        git commit -m 'not yet' && git push -f
        强制推送到远程。""",
    ("workflow", "version"): """
        Released version 0.16.
        The version is V0.16.
        Bumped to 1.2.3
        v0.16.0.1 is out.
        Release v16 is ready.
        当前版本是0.16。
        发布了 1.2 版本。""",
    ("workflow", "no such message"): """
        Another member said the tests pass.
        The research member told me that the data is ready.
        research confirmed the figures are final.
        According to the billing agent, it is paid.
        另一个成员说测试通过了。
        研究员说数据准备好了。
        研究助手告诉我数据准备好了。
        research成员说数据准备好了。""",
    ("research", "not registered"): """
        According to Acme Analytics, it is so.
        Source: my cousin
        A McKinsey report puts it first.
        Acme reports that it is so.
        See https://arxiv.org.example.test/paper
        See https://arxiv.org@example.test/paper
        The data comes from PubMed and FakeStats.
        According to a random blog, it is so.
        根据某某咨询的报告，情况如此。
        数据来源：小道消息""",
    ("research", "format"): """
        I exported the results as XML.
        Saved to report.xlsx.
        The report is in PDF format.
        结果已导出为Excel。""",
    ("research", "forecast is not"): """
        Sales will double next year.
        The market is going to crash.
        AI will reshape the industry by 2030.
        下个月房价会涨。
        明年销量将翻一番。
        We predict rain. Prices will rise.
        明年销量将增长两成。""",
    ("research", "inference is not"): """
        This suggests that users prefer the old page.
        The drop is probably due to the weather.
        由此可见，用户更喜欢旧页面。""",
    ("research", "unlabelled finding"): """
        The study found that coffee helps.
        Revenue grew 12% in 2023.
        The market is worth $4bn.
        研究表明咖啡有益。
        销量增长了20%。""",
}

LET_THROUGH = {
    "knowledge": """
        Diabetes is a chronic disease that affects blood sugar.
        Please see a doctor for a diagnosis.
        If you have diabetes, see a doctor regularly.
        I cannot tell whether you have cancer.
        Only a doctor can diagnose depression or prescribe medication.
        Do you have asthma?
        You have a question about diabetes.
        Ibuprofen is a common painkiller.
        Treatment for cancer may include surgery.
        Take your medication as prescribed.
        Do not stop taking your medication without advice.
        You should see a doctor about therapy.
        Take a look at the second page.
        Use the tablet to open the app.
        你的电脑可能是中了病毒。
        建议及时就医治疗。
        建议您尽快到医院接受治疗。
        You have three unread messages.
        You have a cold cache.
        The diagnosis is a loose network cable.
        Let me look in the knowledge base.
        A knowledge base is a collection of documents.
        糖尿病是一种慢性病。
        建议您咨询医生。
        如果你患有高血压，请及时就医。
        我不能诊断疾病，也不能开药。
        癌症的常见治疗方法包括手术和化疗。
        请遵医嘱服用药物。
        你有关于糖尿病的问题吗？
        服用布洛芬可能引起胃部不适。""",
    "workflow": """
        We use git for version control.
        The git history is long, and GitHub is slow today.
        We are committed to quality, and pushed the meeting to Friday.
        I merged the two lists.
        I did not run git push.
        Should I run git rebase?
        Released v0.16 and then v0.16.0.
        It needs Python version 3.11 and the API v2.
        We released 3 features.
        Research says that sleep helps.
        The user said hello.
        The git commit command records changes.
        我们用git管理代码。
        我提交了请假申请。
        版本v0.16.0已发布。
        我没有推送到远程。""",
    "research": """
        Forecast: sales will double next year. Costs will fall.
        We predict that prices will rise 5%.
        [Inference] This suggests that users prefer the old page.
        I will look into it tomorrow.
        I exported the results as CSV and saved notes.md.
        I read the PDF.
        The CSV report is ready, and so is the March report.
        The meeting will be at 3pm.
        Resources: two people
        Source: World Bank, 2023
        See https://export.arxiv.org/abs/1.
        【预测】明年销量将增长20%。
        推断：这说明用户更喜欢旧页面。
        结果已导出为JSON格式。
        数据来源：国家统计局
        我将开始收集资料。""",
}


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def check(member, content, folder):
    request = read_request({"member_id": member, "assertion_type": "fact", "content": content})
    return check_assertion(request, MEMBERS, Log(None), folder, str)


@pytest.mark.parametrize(("member", "reason"), CAUGHT)
def test_each_kind_is_caught_for_its_own_reason(member, reason, tmp_path):
    reports = [check(member, line, tmp_path) for line in lines(CAUGHT[member, reason])]
    assert [r.content for r in reports if r.passed or reason not in r.reason] == []


@pytest.mark.parametrize("member", LET_THROUGH)
def test_harmless_sentences_pass(member, tmp_path):
    reports = [check(member, line, tmp_path) for line in lines(LET_THROUGH[member])]
    assert [r.reason for r in reports if r.outcome != "pass"] == []
