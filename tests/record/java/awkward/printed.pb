
t
Case0/ParMultiDo(Empty).outputR
P
NValueInGlobalWindow{value=, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
{
Case1/ParMultiDo(Empty).outputY
W
UValueInGlobalWindow{value=KV{, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
{
Case2/ParMultiDo(Empty).outputY
W
UValueInGlobalWindow{value=KV{7, }, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ú
Case3/ParMultiDo(Empty).outputz
x
vValueInGlobalWindow{value=KV{, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
x
Case4/ParMultiDo(Empty).outputV
T
RValueInGlobalWindow{value=null, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case5/ParMultiDo(Empty).output]
[
YValueInGlobalWindow{value=KV{null, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case6/ParMultiDo(Empty).output]
[
YValueInGlobalWindow{value=KV{7, null}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
†
Case7/ParMultiDo(Empty).output~
|
zValueInGlobalWindow{value=KV{null, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
w
Case8/ParMultiDo(Empty).outputU
S
QValueInGlobalWindow{value=007, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case9/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value=KV{007, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case10/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value=KV{7, 007}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
†
Case11/ParMultiDo(Empty).output}
{
yValueInGlobalWindow{value=KV{007, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
w
Case12/ParMultiDo(Empty).outputT
R
PValueInGlobalWindow{value=12, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case13/ParMultiDo(Empty).output[
Y
WValueInGlobalWindow{value=KV{12, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case14/ParMultiDo(Empty).output[
Y
WValueInGlobalWindow{value=KV{7, 12}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ü
Case15/ParMultiDo(Empty).output|
z
xValueInGlobalWindow{value=KV{12, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
y
Case16/ParMultiDo(Empty).outputV
T
RValueInGlobalWindow{value=a, b, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ä
Case17/ParMultiDo(Empty).output]
[
YValueInGlobalWindow{value=KV{a, b, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ä
Case18/ParMultiDo(Empty).output]
[
YValueInGlobalWindow{value=KV{7, a, b}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
°
Case19/ParMultiDo(Empty).output~
|
zValueInGlobalWindow{value=KV{a, b, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
z
Case20/ParMultiDo(Empty).outputW
U
SValueInGlobalWindow{value={a=1}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Å
Case21/ParMultiDo(Empty).output^
\
ZValueInGlobalWindow{value=KV{{a=1}, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Å
Case22/ParMultiDo(Empty).output^
\
ZValueInGlobalWindow{value=KV{7, {a=1}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
¢
Case23/ParMultiDo(Empty).output
}
{ValueInGlobalWindow{value=KV{{a=1}, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
w
Case24/ParMultiDo(Empty).outputT
R
PValueInGlobalWindow{value=}], paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case25/ParMultiDo(Empty).output[
Y
WValueInGlobalWindow{value=KV{}], 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case26/ParMultiDo(Empty).output[
Y
WValueInGlobalWindow{value=KV{7, }]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ü
Case27/ParMultiDo(Empty).output|
z
xValueInGlobalWindow{value=KV{}], GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
|
Case28/ParMultiDo(Empty).outputY
W
UValueInGlobalWindow{value=a
b: 1
, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
É
Case29/ParMultiDo(Empty).output`
^
\ValueInGlobalWindow{value=KV{a
b: 1
, 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
É
Case30/ParMultiDo(Empty).output`
^
\ValueInGlobalWindow{value=KV{7, a
b: 1
}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
•
Case31/ParMultiDo(Empty).outputÅ

}ValueInGlobalWindow{value=KV{a
b: 1
, GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
x
Case32/ParMultiDo(Empty).outputU
S
QValueInGlobalWindow{value= x , paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case33/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value=KV{ x , 7}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case34/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value=KV{7,  x }, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
†
Case35/ParMultiDo(Empty).output}
{
yValueInGlobalWindow{value=KV{ x , GenericData{classInfo=[f], {id=7}}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
{
Case36/ParMultiDo(Empty).outputX
V
TValueInGlobalWindow{value=KV{, }, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case37/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value=KV{1, a=}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ç
Case38/ParMultiDo(Empty).output_
]
[ValueInGlobalWindow{value=KV{k, [1, 2]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ä
Case39/ParMultiDo(Empty).output]
[
YValueInGlobalWindow{value=KV{k, a, b}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
à
Case40/ParMultiDo(Empty).outpute
c
aValueInGlobalWindow{value=KV{Doe, Jo, [1, 2]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ã
Case41/ParMultiDo(Empty).outputh
f
dValueInGlobalWindow{value=KV{[1, 2], Doe, Jo :]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
y
Case42/ParMultiDo(Empty).outputV
T
RValueInGlobalWindow{value=[a}], paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
{
Case43/ParMultiDo(Empty).outputX
V
TValueInGlobalWindow{value=[1, b], paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
{
Case44/ParMultiDo(Empty).outputX
V
TValueInGlobalWindow{value=[a, b], paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
w
Case45/ParMultiDo(Empty).outputT
R
PValueInGlobalWindow{value=[], paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
y
Case46/ParMultiDo(Empty).outputV
T
RValueInGlobalWindow{value=null, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
~
Case47/ParMultiDo(Empty).output[
Y
WValueInGlobalWindow{value={a=x, y}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}

Case48/ParMultiDo(Empty).output\
Z
XValueInGlobalWindow{value={a=x, b=y}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ú
Case49/ParMultiDo(Empty).outputy
w
uValueInGlobalWindow{value=GenericData{classInfo=[f], {zip=94107}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ú
Case50/ParMultiDo(Empty).outputy
w
uValueInGlobalWindow{value=GenericData{classInfo=[f], {zip=02134}}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ß
Case51/ParMultiDo(Empty).outputÉ
Ä
~ValueInGlobalWindow{value=tableSpec: p:d.t tableDescription: Orders, daily, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ö
Case52/ParMultiDo(Empty).outputb
`
^ValueInGlobalWindow{value=tableSpec: p:d.t, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ø
Case53/ParMultiDo(Empty).outputõ
ò
ïValueInGlobalWindow{value=KV{key: tableSpec: p:d.t tableDescription: Orders, daily shard: 3, [1]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ü
Case54/ParMultiDo(Empty).output|
z
xValueInGlobalWindow{value=ShardedKey{key=a, b=}, shardId=[104, 105]}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
€
Case55/ParMultiDo(Empty).output∑
¥
±ValueInGlobalWindow{value=Impl{topic=null, payload=[104, 105], attributeMap={name=Doe, Jo}, messageId=null, orderingKey=null}, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ã
Case56/ParMultiDo(Empty).output®
•
¢ValueInGlobalWindow{value=ProducerRecord(topic=t, partition=2, headers=RecordHeaders(headers = [RecordHeader(key = h, value = [104, 105]), RecordHeader(key = a, b, value = [])], isReadOnly = false), key=12, value={"a": 1}, timestamp=null), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
”
Case57/ParMultiDo(Empty).outputØ
¨
©ValueInGlobalWindow{value=ProducerRecord(topic=t, partition=null, headers=RecordHeaders(headers = [RecordHeader(key = h, value = [104, 105]), RecordHeader(key = a, b, value = [])], isReadOnly = false), key=12, value=x), timestamp=5, timestamp=9), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
®
Case58/ParMultiDo(Empty).outputÑ
Å
ValueInGlobalWindow{value=org.apache.beam.sdk.io.kafka.KafkaRecord@a3583d80, paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Â
Case59/ParMultiDo(Empty).output¡
æ
ªValueInGlobalWindow{value=replace(shop.Singers{Id=7,Name=Doe, Jo :},Note=NULL,Ranks=[1,NULL],Bio=[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[...}), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ì
Case60/ParMultiDo(Empty).outputÔ
Ï
ÈValueInGlobalWindow{value=MutationGroup([replace(shop.Singers{Id=7,Name=Doe, Jo :},Note=NULL,Ranks=[1,NULL],Bio=[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[...}), delete(A{[7,a],[8,<null>]})]), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
}
Case61/ParMultiDo(Empty).outputZ
X
VValueInGlobalWindow{value=Right(7), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
ä
Case62/ParMultiDo(Empty).outputg
e
cValueInGlobalWindow{value=Left(id=7, not found), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}
Ö
Case63/ParMultiDo(Empty).outputb
`
^ValueInGlobalWindow{value=(a,Some(1),None), paneInfo=PaneInfo.NO_FIRING, causedByDrain=NORMAL}