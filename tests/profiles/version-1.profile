ibrik-profile 1
method 0 application f2977db3 Zoo.main([Ljava/lang/String;)V
method 1 application dd79a141 Zoo$Hen.<init>()V
method 2 platform 6e646c97 java/lang/Object.<init>()V
method 3 application dd79a141 Zoo$Cat.<init>()V
method 4 application dd79a141 Zoo$Mammal.<init>()V
method 5 application dd79a141 Zoo$Dog.<init>()V
method 6 application dd79a141 Zoo$Cow.<init>()V
method 7 platform 81f8a475 java/lang/String.isEmpty()Z
method 8 application ab23073f Zoo.legs([Ljava/lang/Object;)I
method 9 application e3ce0979 Zoo$Hen.legs()I
method 10 application eb0ffa2b Zoo.herd([LZoo$Animal;)I
method 11 application d1f86bfb Zoo$Mammal.legs()I
method 12 application b1469c37 Zoo.tripled(I)I
method 13 application e6e17c30 Zoo.tripled(I)I@0.call-site()Ljava/util/function/IntUnaryOperator;
method 14 application b412d4f0 Zoo.repeat(Ljava/util/function/IntUnaryOperator;I)I
method 15 application 1c4e5ef0 Zoo.tripled(I)I@0.applyAsInt(I)I
method 16 application 68291a39 Zoo.lambda$tripled$0(I)I
method 17 application b1469c37 Zoo.shifted(I)I
method 18 application e6e17c30 Zoo.shifted(I)I@0.call-site()Ljava/util/function/IntUnaryOperator;
method 19 application 1c4e5ef0 Zoo.shifted(I)I@0.applyAsInt(I)I
method 20 application b85b4ff3 Zoo.lambda$shifted$1(I)I
method 21 application b1469c37 Zoo.flipped(I)I
method 22 application e6e17c30 Zoo.flipped(I)I@0.call-site()Ljava/util/function/IntUnaryOperator;
method 23 application 1c4e5ef0 Zoo.flipped(I)I@0.applyAsInt(I)I
method 24 application cbb1a983 Zoo.lambda$flipped$2(I)I
method 25 platform 0d57467c java/io/PrintStream.println(I)V
method 26 platform 098d6888 java/lang/String.valueOf(I)Ljava/lang/String;
method 27 platform 680722be java/lang/Integer.toString(I)Ljava/lang/String;
method 28 platform 9a25518d java/lang/Integer.stringSize(I)I
method 29 platform eebca573 java/lang/Integer.getChars(II[B)I
method 30 platform 0c031bc7 java/lang/String.<init>([BB)V
method 31 platform 3390ca7f java/io/PrintStream.writeln(Ljava/lang/String;)V
method 32 platform d6e10409 java/io/PrintStream.emit(Ljava/lang/String;Z)V
method 33 platform dce1edfd java/lang/String.length()I
method 34 platform b7a7d99b java/lang/String.coder()B
method 35 platform da3d0f37 java/lang/String.charAt(I)C
method 36 platform 272d0cf9 java/lang/String.isLatin1()Z
method 37 platform 9cbac7ec java/lang/StringLatin1.charAt([BI)C
method 38 platform dfa5b532 java/lang/Character.isSurrogate(C)Z
method 39 platform 41e3c8cd java/io/PrintStream.write([BII)V
method 40 platform 1177d20f java/io/PrintStream.ensureOpen()V
method 41 platform 6e646c97 java/io/OutputStream.flush()V
method 42 application 6e646c97 Zoo.main-entry()V
method 43 platform ca007ee6 java/lang/Thread.of(Ljava/lang/Thread;)Ljava/lang/Thread;
method 44 platform 1a5facc9 java/lang/Thread.becomeAlive(I)V
class 0 java/lang/String
class 1 Zoo$Hen
class 2 Zoo$Cow
class 3 Zoo$Dog
class 4 Zoo$Cat
class 5 Zoo.tripled(I)I@0
class 6 Zoo.shifted(I)I@0
class 7 Zoo.flipped(I)I@0
class 8 java/lang/Thread
context 0 0 1
edge 2 11 1
edge 35 38 500
edge 35 55 1
edge 62 65 300
edge 62 117 1
edge 72 75 100
edge 72 85 200
edge 90 93 100
edge 90 103 100
edge 121 152 1
edge 162 165 20
edge 162 203 1
edge 215 282 1
type 118 0 1
type 212 0 1
call 118 7 1
call 208 25 1
call 212 33 1
context 1 1 500 0 45
context 2 2 500 1 1
context 3 3 100 0 79
context 4 4 100 3 1
context 5 2 100 4 1
context 6 5 100 0 97
context 7 4 100 6 1
context 8 2 100 7 1
context 9 6 100 0 107
context 10 4 100 9 1
context 11 2 100 10 1
context 12 7 1
edge 5 8 1
context 13 8 20 0 168
edge 13 16 10000
edge 13 41 20
type 25 1 10000
type 28 1 10000
context 14 9 10000 13 28
context 15 10 20 0 172
edge 13 16 6000
edge 13 38 20
type 25 2 2000
type 25 3 2000
type 25 4 2000
context 16 11 6000 15 25
context 17 12 20 0 178
call 0 13 20
context 18 13 20
context 19 14 20 17 6
edge 6 9 80000
edge 6 23 20
type 11 5 80000
context 20 15 80000 19 11
context 21 16 80000 20 1
context 22 17 20 0 184
call 0 18 20
context 23 18 20
context 24 14 20 22 6
edge 6 9 80000
edge 6 23 20
type 11 6 80000
context 25 19 80000 24 11
context 26 20 80000 25 1
context 27 21 20 0 190
call 0 22 20
context 28 22 20
context 29 14 20 27 6
edge 6 9 80000
edge 6 23 20
type 11 7 80000
context 30 23 80000 29 11
context 31 24 80000 30 1
context 32 25 1
edge 6 9 1
call 11 26 1
call 14 31 1
context 33 26 1
call 1 27 1
context 34 27 1
call 1 28 1
call 18 29 1
call 28 30 1
context 35 28 1
edge 3 6 1
edge 19 22 9
edge 24 27 1
edge 24 31 8
context 36 29 1
edge 4 11 1
edge 16 19 1
edge 25 28 4
edge 25 72 1
edge 99 114 1
edge 116 128 1
context 37 30 1
call 1 2 1
context 38 2 1
context 39 31 1
call 3 32 1
context 40 32 1
edge 30 50 1
edge 58 92 1
edge 102 105 1
call 51 33 1
call 94 33 1
call 112 39 1
context 41 33 22
call 6 33 1
call 6 34 22
call 6 35 18
context 42 34 22
context 43 35 18
edge 4 7 18
call 1 36 18
call 12 37 18
context 44 36 18
edge 3 6 18
edge 10 13 18
context 45 37 18
edge 6 9 18
call 3 33 18
call 3 38 18
context 46 38 18
edge 3 16 18
context 47 39 1
edge 23 26 1
call 6 40 1
call 30 41 1
context 48 40 1
context 49 41 1
context 50 42 1
context 51 43 1
type 1 8 1
context 52 44 1
end ebeabc42
