-- The data lake, on Hive. Flume agents fill it from the website's logs.

CREATE EXTERNAL TABLE web.page_views (
  viewed_at    TIMESTAMP,
  session_id   STRING,
  page         STRING COMMENT 'The path of the page, without its query.',
  branch_code  STRING COMMENT 'Set on the pages of a branch.'
)
COMMENT 'One row for each page that the website served.'
PARTITIONED BY (day STRING)
ROW FORMAT DELIMITED FIELDS TERMINATED BY '\t'
LOCATION 'hdfs://lake:8020/data/web/page_views';

CREATE VIEW web.v_branch_visits AS
SELECT branch_code, day, COUNT(DISTINCT session_id) AS visits
  FROM web.page_views
 GROUP BY branch_code, day;
