-- Settles how members are shown across a whole shop, from `tallies`: every part's tally, with the
-- part's number, how it names products, and the `age` of its newest piece.

-- Spellings that differ only in case or punctuation are one member, shown by the commonest.
-- A customer with a key is shown by that key's commonest name.
CREATE OR REPLACE TEMP TABLE spelt AS
WITH grouped AS (
    SELECT *, dimension = 'customer' AND id IS NOT NULL AS is_keyed, if(is_keyed, id, folded) AS same
    FROM tallies WHERE dimension NOT IN ('order', 'sku', 'asin', 'customer_id')
), varied AS (
    SELECT dimension, is_keyed, same FROM grouped GROUP BY ALL HAVING min(clean) <> max(clean)
), best AS (
    SELECT dimension, is_keyed, same,
           first(clean ORDER BY is_keyed AND clean = same, lines DESC, clean) AS shown
    FROM (
        SELECT dimension, is_keyed, same, clean, sum(lines) AS lines
        FROM grouped SEMI JOIN varied USING (dimension, is_keyed, same) GROUP BY ALL
    ) GROUP BY ALL
)
SELECT part, dimension, name, id, weight, lines, coalesce(shown, clean) AS shown
FROM grouped LEFT JOIN best USING (dimension, is_keyed, same)
UNION ALL
SELECT part, dimension, name, id, weight, lines, clean
FROM tallies WHERE dimension IN ('order', 'sku', 'asin', 'customer_id');

-- Each way in which a part refers to a product. A platform's product is its listing or SKU, a
-- plain table's is its name, and a sheet's is whichever of those its codes or name lead to.
CREATE OR REPLACE TEMP TABLE items AS
WITH written AS (
    SELECT t.*, titles.shown AS title, coalesce(list_position(['plain', 'platform'], naming), 0) AS tier
    FROM tallies t
    LEFT JOIN (SELECT DISTINCT name, shown FROM spelt WHERE dimension = 'product') titles USING (name)
    WHERE dimension = 'product'
), listed AS (
    SELECT lower(sku) AS code, asin, arg_max(id, (weight, lines, id)) AS key, sum(weight) AS weight
    FROM written WHERE tier = 2 AND sku IS NOT NULL GROUP BY ALL
), owned AS (
    SELECT w.*, CASE tier
        WHEN 2 THEN if(w.id = w.asin, coalesce(by_asin.key, w.id), if(w.id = name, title, w.id))
        WHEN 1 THEN coalesce(by_sku.key, title) END AS own
    FROM written w
    LEFT JOIN (SELECT asin, arg_max(key, (weight, key)) AS key FROM listed GROUP BY ALL) by_asin
        ON by_asin.asin = w.asin AND w.sku IS NULL
    LEFT JOIN (SELECT code, arg_max(key, (weight, key)) AS key FROM listed GROUP BY ALL) by_sku
        ON by_sku.code = lower(w.sku)
), leads AS (
    SELECT kind, code, arg_max(own, (tier, weight, lines, own)) AS key
    FROM (
        SELECT *, unnest(['sku', 'asin', 'name']) AS kind,
               unnest([lower(sku), lower(asin), folded]) AS code
        FROM owned WHERE own IS NOT NULL AND EXISTS (FROM written WHERE tier = 0)
    ) GROUP BY ALL
)
SELECT o.*, if(tier > 0, own, coalesce(s.key, a.key, n.key, sku, asin, title)) AS key
FROM owned o
LEFT JOIN leads s ON s.kind = 'sku' AND s.code = lower(sku)
LEFT JOIN leads a ON a.kind = 'asin' AND a.code = lower(asin)
LEFT JOIN leads n ON n.kind = 'name' AND n.code = folded;

CREATE OR REPLACE TEMP TABLE products AS
WITH titles AS (
    SELECT key, arg_min(title, (-tier, -lines, title)) AS title
    FROM (SELECT key, tier, title, sum(lines) AS lines FROM items GROUP BY ALL) GROUP BY ALL
), facts AS (
    SELECT key, arg_max(COLUMNS('^(sku|asin|category|sub_category|brand)$'), (lines, age, sku, asin))
    FROM items GROUP BY ALL
), groups AS (
    SELECT DISTINCT dimension, name, shown FROM spelt
    WHERE dimension IN ('category', 'sub_category', 'brand')
)
SELECT key, coalesce(title, sku, asin, key) AS product, sku, asin,
       c.shown AS category, s.shown AS sub_category, b.shown AS brand
FROM facts JOIN titles USING (key)
LEFT JOIN groups c ON c.dimension = 'category' AND c.name = category
LEFT JOIN groups s ON s.dimension = 'sub_category' AND s.name = sub_category
LEFT JOIN groups b ON b.dimension = 'brand' AND b.name = brand;

-- A product's costs come from the latest sheet that has it, newest start date first.
CREATE OR REPLACE TEMP TABLE costs AS
SELECT kind, code, list({'since': since, 'cost': cost} ORDER BY since DESC NULLS LAST) AS costs
FROM (
    SELECT *, max(age) FILTER (since IS NULL) OVER (PARTITION BY kind, code) AS restated
    FROM (
        SELECT age, since, cost, unnest(['sku', 'asin', 'name', 'key', 'any']) AS kind,
               unnest([
                   lower(sku), lower(asin), if(sku IS NULL, folded, NULL), key, folded
               ]) AS code
        FROM items WHERE cost IS NOT NULL
    ) WHERE code IS NOT NULL
    QUALIFY age >= coalesce(restated, 0)
        AND row_number() OVER (PARTITION BY kind, code, since ORDER BY age DESC, cost DESC) = 1
) GROUP BY ALL;

CREATE OR REPLACE TEMP TABLE resolved AS
SELECT i.*, p.product, key AS product_key, p.sku AS to_sku, p.asin AS to_asin,
       p.category AS to_category, p.sub_category AS to_sub_category, p.brand AS to_brand,
       coalesce(s.costs, l.costs, a.costs, n.costs, if(i.sku IS NULL, coalesce(k.costs, y.costs), NULL))
           AS costs
FROM (
    SELECT part, name, id, sku, asin, key, folded, sum(weight) AS weight, sum(lines) AS lines
    FROM items GROUP BY ALL
) i
LEFT JOIN products p USING (key)
LEFT JOIN costs s ON s.kind = 'sku' AND s.code = lower(i.sku)
LEFT JOIN costs l ON l.kind = 'sku' AND l.code = lower(i.id)
LEFT JOIN costs a ON a.kind = 'asin' AND a.code = lower(coalesce(i.asin, p.asin))
LEFT JOIN costs n ON n.kind = 'name' AND n.code = folded
LEFT JOIN costs k ON k.kind = 'key' AND k.code = key
LEFT JOIN costs y ON y.kind = 'any' AND y.code = folded;
