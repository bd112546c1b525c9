from polypuzzle.generate import generate
from polypuzzle.search.campaign import JOB_COST, Campaign
from polypuzzle.search.jobs import work
from polypuzzle.search.scene import Scene


def test_answer_that_arrives_during_a_repair_leaves_its_account_right():
    campaign = Campaign(Scene(generate(8, "voronoi", 1, noise=0.0001).puzzle), None, None)
    found = [campaign.digest(job, work(job)) for job in campaign.opening_jobs(beams=False)]
    answer = next(each for each in found if each and each.is_all and each.board.fit.noise > 0.001)
    while campaign.running[job := campaign.next_job()][0] is not campaign.repairs:
        pass
    campaign.polish(answer)
    outcome = work(job)
    campaign.digest(job, outcome)
    assert campaign.repairs.spent == JOB_COST + outcome.statistics.nodes
