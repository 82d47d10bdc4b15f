
†
ref_PCollection_PCollection_3ä
¼
±(PubsubMessage(b'{"mmsi": "219014012", "knots": 7.9}', {}), 1772356017.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í
Â
²(PubsubMessage(b'{"mmsi": "219014012", "knots": 15.2}', {}), 1772356165.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜ÍÀŸ«
Â
²(PubsubMessage(b'{"mmsi": "219014012", "knots": 13.2}', {}), 1772356339.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í€¿Ö
Â
²(PubsubMessage(b'{"mmsi": "244660218", "knots": 16.7}', {}), 1772356452.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜ÍÀŞ

Â
²(PubsubMessage(b'{"mmsi": "235091645", "knots": 14.0}', {}), 1772356700.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í€ş¬
Á
±(PubsubMessage(b'{"mmsi": "219014012", "knots": 6.5}', {}), 1772356987.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜ÍÀØ
Á
±(PubsubMessage(b'{"mmsi": "244660218", "knots": 8.5}', {}), 1772356981.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í€½ƒ
Á
±(PubsubMessage(b'{"mmsi": "219014012", "knots": 6.9}', {}), 1772357114.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜ÍÀÜ®
Â
²(PubsubMessage(b'{"mmsi": "244660218", "knots": 10.6}', {}), 1772357119.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í€üÙ
×
ref_PCollection_PCollection_4µ
¶
«(('235091645', {'mmsi': '235091645', 'knots': 10.1}), 1772356404.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í
»
«(('244660218', {'mmsi': '244660218', 'knots': 14.9}), 1772356594.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜ÍÀŸ«
»
«(('257038700', {'mmsi': '257038700', 'knots': 14.1}), 1772357067.0, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˜Í€¿Ö

ref_PCollection_PCollection_7û
È
½({'mmsi': '219014012', 'flag': 'DK', 'knots': 16.8}, 1772355899.999, ([1772355600.0, 1772355900.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜Í
Í
½({'mmsi': '244660218', 'flag': 'NL', 'knots': 11.5}, 1772355899.999, ([1772355600.0, 1772355900.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜ÍÀŸ«
Í
½({'mmsi': '235091645', 'flag': 'GB', 'knots': 11.3}, 1772355899.999, ([1772355600.0, 1772355900.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜Í€¿Ö
Í
½({'mmsi': '219014012', 'flag': 'DK', 'knots': 15.8}, 1772356199.999, ([1772355900.0, 1772356200.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜ÍÀŞ

Í
½({'mmsi': '244660218', 'flag': 'NL', 'knots': 16.5}, 1772356199.999, ([1772355900.0, 1772356200.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜Í€ş¬
Í
½({'mmsi': '257038700', 'flag': 'NO', 'knots': 17.9}, 1772356199.999, ([1772355900.0, 1772356200.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜ÍÀØ
Í
½({'mmsi': '244660218', 'flag': 'NL', 'knots': 17.9}, 1772356799.999, ([1772356500.0, 1772356800.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜Í€½ƒ
Í
½({'mmsi': '235091645', 'flag': 'GB', 'knots': 14.0}, 1772356799.999, ([1772356500.0, 1772356800.0),), PaneInfo(first: True, last: False, timing: ON_TIME, index: 0, nonspeculative_index: 0))˜ÍÀÜ®