
È
ref_PCollection_PCollection_3«
ƒ
π('{"id":"P-739143","method":"wero","cents":18328,"country":"BE"}', MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÚˆÑÕ
î6
ref_PCollection_PCollection_4Ú5
Œ
Ω({'id': 'P-834924', 'method': 'card', 'cents': 6908, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))¶ıÑÕ¿·ã≠
Œ
æ({'id': 'P-747736', 'method': 'card', 'cents': 15053, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))≥ıÑÕÄïı*
Œ
Ω({'id': 'P-700928', 'method': 'card', 'cents': 1967, 'country': 'BE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))øıÑÕÄ·ÜÜ
Œ
Ω({'id': 'P-911379', 'method': 'wero', 'cents': 7062, 'country': 'BE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÃıÑÕ¿îÉ
œ
æ({'id': 'P-138660', 'method': 'card', 'cents': 15032, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ŸıÑÕÄ»ŸÅ
»
Ω({'id': 'P-374398', 'method': 'card', 'cents': 2180, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÊıÑÕ
Œ
Ω({'id': 'P-393686', 'method': 'wero', 'cents': 6767, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÚıÑÕ¿«‘⁄
œ
æ({'id': 'P-651979', 'method': 'ideal', 'cents': 3088, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ˇıÑÕÄ˚Ωÿ
–
¿({'id': 'P-183560', 'method': 'paypal', 'cents': 17637, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))åˆÑÕ¿ÆßV
œ
æ({'id': 'P-669773', 'method': 'ideal', 'cents': 7228, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))òˆÑÕ¿˙∏±
Õ
º({'id': 'P-668184', 'method': 'wero', 'cents': 659, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))•ˆÑÕÄÆ¢Ø
œ
æ({'id': 'P-920461', 'method': 'wero', 'cents': 10515, 'country': 'BE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))≤ˆÑÕ¿·ã≠
Œ
æ({'id': 'P-399228', 'method': 'wero', 'cents': 12689, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))øˆÑÕÄïı*
Œ
Ω({'id': 'P-940018', 'method': 'card', 'cents': 3724, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÀˆÑÕÄ·ÜÜ
—
¿({'id': 'P-195776', 'method': 'paypal', 'cents': 16341, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÿˆÑÕ¿îÉ
–
ø({'id': 'P-607711', 'method': 'ideal', 'cents': 12819, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÂˆÑÕÄ»ŸÅ
…
æ({'id': 'P-278534', 'method': 'card', 'cents': 14363, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÚˆÑÕ
Œ
Ω({'id': 'P-392133', 'method': 'wero', 'cents': 1122, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˛ˆÑÕ¿«‘⁄
Œ
Ω({'id': 'P-927813', 'method': 'card', 'cents': 5633, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ã˜ÑÕÄ˚Ωÿ
Œ
æ({'id': 'P-989809', 'method': 'ideal', 'cents': 1003, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ò˜ÑÕ¿ÆßV
Œ
Ω({'id': 'P-558453', 'method': 'wero', 'cents': 9542, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))§˜ÑÕ¿˙∏±
Œ
Ω({'id': 'P-190956', 'method': 'wero', 'cents': 5939, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))±˜ÑÕÄÆ¢Ø
œ
æ({'id': 'P-108341', 'method': 'ideal', 'cents': 7175, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))æ˜ÑÕ¿·ã≠
œ
ø({'id': 'P-602030', 'method': 'ideal', 'cents': 16749, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))À˜ÑÕÄïı*
Œ
Ω({'id': 'P-895362', 'method': 'wero', 'cents': 6438, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))◊˜ÑÕÄ·ÜÜ
Œ
Ω({'id': 'P-122227', 'method': 'card', 'cents': 6763, 'country': 'FR'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))‰˜ÑÕ¿îÉ
œ
æ({'id': 'P-670510', 'method': 'card', 'cents': 19197, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))Ò˜ÑÕÄ»ŸÅ
…
æ({'id': 'P-758139', 'method': 'ideal', 'cents': 5709, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˛˜ÑÕ
œ
æ({'id': 'P-773827', 'method': 'ideal', 'cents': 9756, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ä¯ÑÕ¿«‘⁄
œ
æ({'id': 'P-309931', 'method': 'ideal', 'cents': 3122, 'country': 'BE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ó¯ÑÕÄ˚Ωÿ
œ
ø({'id': 'P-986801', 'method': 'paypal', 'cents': 6921, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))§¯ÑÕ¿ÆßV
œ
æ({'id': 'P-760969', 'method': 'card', 'cents': 18499, 'country': 'NL'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))∞¯ÑÕ¿˙∏±
Œ
Ω({'id': 'P-638611', 'method': 'card', 'cents': 9579, 'country': 'DE'}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))Ω¯ÑÕÄÆ¢Ø
Ÿ	
ref_PCollection_PCollection_5∑	
™
ü({'id': 'P-452939', 'net_cents': 15718}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))æıÑÕ
™
ü({'id': 'P-696855', 'net_cents': 13702}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))˙ıÑÕ
©
û({'id': 'P-522101', 'net_cents': 6374}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))∂ˆÑÕ
©
û({'id': 'P-783206', 'net_cents': 7764}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÚˆÑÕ
™
ü({'id': 'P-607711', 'net_cents': 12793}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))Æ˜ÑÕ
©
û({'id': 'P-687044', 'net_cents': 7090}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))Í˜ÑÕ
©
û({'id': 'P-773316', 'net_cents': 4228}, MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))¶¯ÑÕ
π(
ref_PCollection_PCollection_6ó(
ˇ
Ô(({'id': 'P-778885', 'method': 'wero', 'cents': 7568, 'country': 'BE'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))∫ıÑÕÄÂöw
Ä
Ô(({'id': 'P-411362', 'method': 'wero', 'cents': 2948, 'country': 'NL'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ÓıÑÕÄØ–Â
Ä
(({'id': 'P-610139', 'method': 'wero', 'cents': 16367, 'country': 'NL'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))£ˆÑÕÄÂöw
Ä
Ô(({'id': 'P-771024', 'method': 'wero', 'cents': 2672, 'country': 'DE'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))◊ˆÑÕÄØ–Â
ˇ
Ô(({'id': 'P-190956', 'method': 'wero', 'cents': 5939, 'country': 'NL'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))å˜ÑÕÄÂöw
Å
(({'id': 'P-838532', 'method': 'wero', 'cents': 16682, 'country': 'NL'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))¿˜ÑÕÄØ–Â
Ä
(({'id': 'P-701691', 'method': 'wero', 'cents': 11774, 'country': 'BE'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))ı˜ÑÕÄÂöw
Ä
Ô(({'id': 'P-927227', 'method': 'wero', 'cents': 9790, 'country': 'DE'}, (<class 'KeyError'>, "KeyError('wero')", ['Traceback (most recent call last):\n', '  File "/usr/local/lib/python3.14/site-packages/apache_beam/transforms/core.py", line 2541, in exception_handling_wrapper_do_fn_custom_process\n    result = list(result)\n', '  File "/app/shop/payments.py", line 23, in process\n    fee = FEES[payment["method"]] * int(payment["cents"])\n          ~~~~^^^^^^^^^^^^^^^^^^^\n', "KeyError: 'wero'\n"])), MIN_TIMESTAMP, (GlobalWindow,), PaneInfo(first: True, last: True, timing: UNKNOWN, index: 0, nonspeculative_index: 0))©¯ÑÕÄØ–Â