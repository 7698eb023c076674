-- The risk warehouse, on Greenplum. SAS loads it, and BusinessObjects reads it.

CREATE TABLE risk.loan_exposure (
  loan_id      bigint        NOT NULL,
  customer_id  bigint        NOT NULL,
  branch_code  char(6)       NOT NULL,
  balance      numeric(18,2) NOT NULL,
  rating       char(1),
  as_of_date   date          NOT NULL
)
WITH (appendonly = true, orientation = column)
DISTRIBUTED BY (loan_id);
COMMENT ON TABLE risk.loan_exposure IS 'What the bank stands to lose on each open loan.';
COMMENT ON COLUMN risk.loan_exposure.balance IS 'Principal outstanding at the end of the day.';

CREATE VIEW risk.v_exposure_by_branch AS
SELECT e.branch_code,
       e.rating,
       SUM(e.balance) AS total_exposure,
       COUNT(e.loan_id) AS loans
  FROM risk.loan_exposure e
 GROUP BY e.branch_code, e.rating;
COMMENT ON VIEW risk.v_exposure_by_branch IS 'Exposure by branch and rating, for the Credit Risk universe.';
